# German. docs/conversation.md explains each key.
words:
  demonstratives: das dies diese dieser dieses diesem diesen jene jener jenes
  pronouns: es er sie ihn ihm ihr
  places: hier da dort hierhin hierher dahin dorthin
  speaker: mir uns
  links: als und oder wie mit zu zum auf in unter für neben
  alternatives: oder
  negations: nicht nein nee nie niemals kein keine
  assents: ja jawohl genau richtig okay ok klar stimmt korrekt einverstanden gern gerne mach los passt
  reservations: aber wenn außer andere anderen vielleicht später warte
  repairs: nein warte meine quatsch
  stops: stopp stop halt abbrechen aufhören
  of: von vom
  placeholders: ding teil objekt gegenstand sache gerät
  others: >
    der die den dem ein eine einen einem mein meinen ich mich du dir wir was wer wo warum wofür welche welcher welches
    ist sind war hat habe kann kannst so zur im am an bei aus über drüben bitte noch mal denn gerade danke sondern weiter

# Adjectives match with any of these endings.
endings: e en er es em
colours:
  red: rot
  orange: orange orangefarben
  yellow: gelb golden
  green: grün
  blue: blau
  purple: lila violett
  pink: rosa pink
  brown: braun
  black: schwarz dunkel dunkle
  white: weiß
  gray: grau silbern
positions: seite ecke rand
sides: {left: links link, right: rechts recht, top: oben ober, bottom: unten untere, middle: mitte mittler}
sizes: {large: groß größer größt, small: klein kleiner kleinst}
extents: {whole: ganz gesamt alles, part: nur}
counts: {2: zwei beide beiden, 3: drei}
ordinals: {1: erst, 2: zweit letzt}
relations:
  {in_front_of: vor, left_of: links, right_of: rechts, next_to: neben, behind: hinter, under: unter, on: auf, in: in ins, to: zu zum zur}

phrases:
  caption: "ein Foto von einem {phrase}."
  this: "das hier"
  you: "dir"
  which_name: "{first} oder {second}?"
  which_side: "Links oder rechts?"
  which_height: "Oben oder unten?"
  which_other: "Was meinst du? Schau es an oder beschreibe es."
  first: "das erste"
  second: "das zweite"
  cheaper: "{cheaper} ist billiger: {low} statt {high}."
  same_price: "Beide kosten {low}."
  no_prices: "Ich kann nicht beide Preise lesen."
  seen: "Zuletzt gesehen {age}."
  seen_near: "Zuletzt gesehen {age}, daneben war {landmark}."
  not_seen: "Daran erinnere ich mich nicht."
  not_in_view: "Ich sehe hier nichts, das zu „{phrase}“ passt."
  seconds_ago: "vor {count} Sekunden"
  minutes_ago: "vor {count} Minuten"
  hours_ago: "vor {count} Stunden"
  cannot_name: "Ich kann nicht erkennen, was das ist."
  cannot_tell: "Das kann ich nicht sehen, also lies bitte das Etikett oder frag jemanden, der es weiß."
  that_is: "Das ist: {name}."
  may_be: "Das ist vielleicht: {name}."
  may_be_either: "Das ist vielleicht {first} oder {second}."
  notes_say: "In den Notizen zu {name} steht: {text}"
  notes_may_say: "Das ist vielleicht {name}. In den Notizen dazu steht: {text}"
  not_in_notes: "Ich weiß es nicht. In den Notizen zu {name} steht es nicht."
  print_says: "Ich lese darauf: {text}"
  learned: "Ich merke es mir: {name}."
  forgotten: "Vergessen: {name}."
  nothing_taught: "So etwas habe ich nicht gelernt."
  cannot_learn: "Ich erkenne keinen Gegenstand und keinen Namen zum Lernen."
  learns_no_people: "Das sieht aus wie eine Person, und Personen lerne ich nicht."
  nothing_said: "Ich habe nichts zu wiederholen."
  pick_up: "{thing} aufheben?"
  move: "{thing}, {where}?"
  go: "{where} fahren?"
  do_with: "{words}, also {thing}?"
  at: "dorthin"
  on: "auf {goal}"
  in: "in {goal}"
  under: "unter {goal}"
  next_to: "neben {goal}"
  behind: "hinter {goal}"
  in_front_of: "vor {goal}"
  left_of: "links neben {goal}"
  right_of: "rechts neben {goal}"
  to: "zu {goal}"
  confirmed: "Bestätigt."
  expired: "Dieser Befehl wurde abgebrochen. Bitte gib ihn noch einmal."
  no_thing: "Ich weiß nicht, welchen Gegenstand du meinst."
  no_destination: "Ich weiß nicht, wohin. Schau die Stelle beim Sprechen an."
  is_person: "Das sieht aus wie ein Mensch, deshalb gebe ich das nicht weiter."

# How askgaze says the recognizer's names. For any other, it gives a side or says "das hier".
names: {
  person: die Person, man: der Mann, woman: die Frau, child: das Kind, dog: der Hund, cat: die Katze,
  horse: das Pferd, cow: die Kuh, sheep: das Schaf, bird: der Vogel, apple: der Apfel, banana: die Banane,
  orange: die Orange, loaf of bread: das Brot, cake: der Kuchen, pizza: die Pizza, cup: die Tasse,
  mug: der Becher, drinking glass: das Glas, bottle: die Flasche, plate: der Teller, bowl: die Schüssel,
  fork: die Gabel, knife: das Messer, spoon: der Löffel, cooking pot: der Topf, refrigerator: der Kühlschrank,
  oven: der Ofen, sink: das Waschbecken, chair: der Stuhl, couch: das Sofa, bed: das Bett, table: der Tisch,
  cabinet: der Schrank, shelf: das Regal, door: die Tür, window: das Fenster, lamp: die Lampe, clock: die Uhr,
  vase: die Vase, potted plant: die Pflanze, flower: die Blume, painting: das Bild, box: die Kiste,
  key: der Schlüssel, handbag: die Tasche, backpack: der Rucksack, suitcase: der Koffer, umbrella: der Schirm,
  book: das Buch, pen: der Stift, pair of scissors: die Schere, laptop: der Laptop, monitor: der Bildschirm,
  television: der Fernseher, keyboard: die Tastatur, mouse: die Maus, phone: das Handy,
  remote control: die Fernbedienung, hammer: der Hammer, screwdriver: der Schraubendreher,
  pair of pliers: die Zange, ball: der Ball, car: das Auto, bus: der Bus, train: der Zug, bicycle: das Fahrrad,
  motorcycle: das Motorrad, boat: das Boot, airplane: das Flugzeug, sign: das Schild, glass: das Glas,
  saucer: der Teller, saucepan: der Topf, stove: der Ofen, desk: der Tisch, wardrobe: der Schrank,
  bookcase: das Regal, watch: die Uhr, poster: das Bild, crate: die Kiste, bag: die Tasche, pencil: der Stift,
  cup of coffee: die Tasse, picture frame: das Bild
  }
