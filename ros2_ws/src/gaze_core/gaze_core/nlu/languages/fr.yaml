# French. docs/conversation.md explains each key.
words:
  demonstratives: ça ceci cela ce cet cette ces celui celle ceux celles c
  pronouns: il elle ils elles lui
  places: ici là
  speaker: moi nous
  links: et ou que avec sur dans sous à
  alternatives: ou
  negations: non ne pas jamais n
  assents: oui ouais accord exactement exact sûr vas allez ok volontiers
  reservations: mais si sauf autre attends
  repairs: non attends pardon plutôt
  stops: stop arrête arrêtez annule
  of: de du
  placeholders: truc chose objet machin appareil
  others: >
    le la les l un une des mon ma mes je j tu te vous qu quoi qui quel quelle comment où pourquoi combien est sont d y s bien bon
    ci bas au plus plaît merci
positions: coin bord fond
sides: {left: gauche, right: droite, top: haut, middle: milieu}
counts: {2: deux, 3: trois}
ordinals: {1: premier première, 2: deuxième second seconde dernier dernière}
relations:
  {in_front_of: devant, left_of: gauche, right_of: droite, next_to: côté près, behind: derrière, under: sous, on: sur, in: dans, to: à vers}

phrases:
  caption: "une photo de {phrase}."
  this: "cet objet"
  you: "vous"
  which_side: "À gauche ou à droite ?"
  which_height: "En haut ou en bas ?"
  which_other: "Lequel ? Regardez-le ou décrivez-le."
  first: "le premier"
  second: "le deuxième"
  cheaper: "{cheaper} est moins cher : {low} contre {high}."
  same_price: "Les deux coûtent {low}."
  no_prices: "Je ne peux pas lire les deux prix."
  seen: "Vu pour la dernière fois {age}."
  not_seen: "Je ne me souviens pas de l'avoir vu."
  not_in_view: "Je ne vois rien qui corresponde à « {phrase} »."
  seconds_ago: "il y a {count} secondes"
  minutes_ago: "il y a {count} minutes"
  hours_ago: "il y a {count} heures"
  cannot_name: "Je ne reconnais pas cet objet."
  cannot_tell: "Je ne peux pas le savoir en regardant. Lisez l'étiquette ou demandez à quelqu'un qui le sait."
  that_is: "C'est : {name}."
  may_be: "C'est peut-être : {name}."
  may_be_either: "C'est peut-être {first} ou {second}."
  notes_say: "Les notes sur {name} disent : {text}"
  notes_may_say: "C'est peut-être {name}, dont les notes disent : {text}"
  not_in_notes: "Je ne sais pas. Les notes sur {name} ne le disent pas."
  print_says: "J'y lis : {text}"
  learned: "Je le retiens : {name}."
  forgotten: "J'ai oublié : {name}."
  nothing_taught: "Je n'ai rien appris de tel."
  cannot_learn: "Je ne distingue pas d'objet et de nom à apprendre."
  learns_no_people: "On dirait une personne, et je n'apprends pas les personnes."
  nothing_said: "Je n'ai rien à répéter."
  pick_up: "Prendre {thing} ?"
  move: "{thing}, {where} ?"
  go: "Aller {where} ?"
  do_with: "{words}, avec {thing} ?"
  at: "là-bas"
  on: "sur {goal}"
  in: "dans {goal}"
  under: "sous {goal}"
  next_to: "à côté de {goal}"
  behind: "derrière {goal}"
  in_front_of: "devant {goal}"
  left_of: "à gauche de {goal}"
  right_of: "à droite de {goal}"
  to: "vers {goal}"
  confirmed: "Confirmé."
  expired: "Cet ordre a été annulé. Donnez-le de nouveau."
  no_thing: "Je ne sais pas de quel objet il s'agit."
  no_destination: "Je ne sais pas où. Regardez l'endroit en parlant."
  is_person: "On dirait une personne, donc je ne transmets pas cet ordre."
