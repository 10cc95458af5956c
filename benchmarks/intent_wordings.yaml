# Wordings for benchmarks/intents.py. The language model that wrote the training patterns wrote them too.
de:
  ask: >-
    Was soll das hier sein? | Wozu braucht man so etwas? | Kannst du mir vorlesen, was da draufsteht? | Ist die Banane schon reif? |
    Wie teuer ist die Jacke? | Was hat die Frau da in der Hand? | Welche Marke ist das? | Wie viele Schrauben liegen hier? |
    Wo habe ich meinen Geldbeutel liegen lassen? | Darf man diese Beeren essen?
  command: >-
    Reich mir mal den Schraubenzieher. | Stell die Vase ins Regal. | Kannst du das bitte da drüben ablegen? | Hol die grüne Dose. |
    Fahr zur Tür. | Räum den Teller in die Spüle. | Mach das Fenster zu. | Bring ihr das Glas.
  accept: Ja, passt. | Jawohl, mach. | Genau so. | Ja, gern. | Danke dir. | Sehr gut, vielen Dank.
  reject: Nein, das war falsch. | Nee, stimmt nicht. | Das ist nicht richtig. | Nein, ich meinte das daneben. | Nicht das, das andere. | Auf keinen Fall.
  stop: Halt, stopp! | Hör sofort auf! | Brich das ab. | Bleib stehen! | Nicht weiter! | Rühr das nicht an!
  repeat: Kannst du das nochmal sagen? | Was war das bitte? | Ich habe dich nicht verstanden. | Noch einmal. | Bitte wiederholen.
  chatter: >-
    Am Wochenende fahren wir zu meinen Eltern. | Der Zug hatte wieder Verspätung. | Ich glaube, sie hat das schon erledigt. |
    Das müssen wir dann noch mit dem Chef klären. | Gestern habe ich den Schlüssel dort hingelegt. | Na ja, so ist das eben.
fr:
  ask: >-
    C'est quoi, ce machin ? | À quoi ça peut bien servir ? | Tu peux me lire ce qui est marqué ? | Cette banane est mûre ? |
    Quel est le prix de cette veste ? | Que tient la dame ? | C'est quelle marque ? | Il y a combien de vis ici ? |
    Où est passé mon portefeuille ? | Ces baies se mangent ?
  command: >-
    Passe-moi le tournevis. | Range le vase sur l'étagère. | Tu peux poser ça là-bas ? | Va chercher la boîte verte. |
    Avance jusqu'à la porte. | Mets l'assiette dans l'évier. | Ferme la fenêtre. | Apporte-lui le verre.
  accept: Oui, c'est bon. | Oui, fais-le. | C'est exact. | Volontiers. | Je te remercie. | Très bien, merci.
  reject: Non, c'était faux. | Mais non. | Ce n'est pas correct. | Non, celui d'à côté. | Pas celui-ci, l'autre. | Absolument pas.
  stop: Stop, stop ! | Arrête tout de suite ! | Annule tout. | Ne bouge plus ! | Halte ! | N'y touche pas !
  repeat: Peux-tu redire ça ? | Tu disais ? | Je n'ai pas entendu. | Encore. | Répétez, s'il vous plaît.
  chatter: >-
    Ce week-end on va chez mes parents. | Le train était encore en retard. | Je crois qu'elle s'en est déjà occupée. |
    Il faudra en parler au chef. | Hier j'ai posé la clé là. | Bon, c'est comme ça.
es:
  ask: >-
    ¿Qué será este cacharro? | ¿Para qué se usa algo así? | ¿Me lees lo que pone ahí? | ¿Este plátano ya está maduro? |
    ¿Qué precio tiene la chaqueta? | ¿Qué lleva la señora en la mano? | ¿De qué marca es? | ¿Cuántos tornillos hay aquí? |
    ¿Dónde habré dejado mi cartera? | ¿Se pueden comer estas bayas?
  command: >-
    Alcánzame el destornillador. | Guarda el jarrón en la estantería. | ¿Puedes dejar eso por allí? | Trae la lata verde. |
    Acércate a la puerta. | Mete el plato en el fregadero. | Cierra la ventana. | Llévale el vaso.
  accept: Sí, está bien. | Sí, dale. | Así es. | Por supuesto. | Te lo agradezco. | Muy bien, gracias.
  reject: No, eso estaba mal. | Que no. | No es correcto. | No, el de al lado. | Este no, el otro. | De ninguna manera.
  stop: ¡Para, para! | ¡Detente ahora mismo! | Cancélalo todo. | ¡No te muevas! | ¡Frena! | ¡No lo toques!
  repeat: ¿Puedes decirlo de nuevo? | ¿Qué decías? | No te he oído. | Una vez más. | Repita, por favor.
  chatter: >-
    El fin de semana vamos a casa de mis padres. | El tren volvió a llegar tarde. | Creo que ella ya se encargó. |
    Habrá que hablarlo con el jefe. | Ayer dejé la llave ahí. | En fin, así son las cosas.
