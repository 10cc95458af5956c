# Spanish. docs/conversation.md explains each key.
words:
  demonstratives: esto eso aquello este esta ese esa aquel aquella estos estas esos esas
  pronouns: él ella ellos ellas lo ponlo ponla
  places: aquí ahí allí allá acá
  speaker: mí dame pásame tráeme
  links: y o que con en sobre a
  alternatives: o
  negations: no nunca
  assents: sí vale claro acuerdo exacto correcto adelante hazlo dale supuesto
  reservations: pero salvo otro otra espera quizás
  repairs: no espera perdón digo
  stops: alto basta detente cancela párate
  of: de del
  placeholders: cosa objeto aparato chisme
  others: >
    el la los las un una mi mis me te se yo tú qué quién cuál cómo dónde cuánto por para es son está hay bien al más favor
    gracias
positions: esquina borde fondo
sides: {left: izquierda izquierdo, right: derecha derecho, top: arriba, bottom: abajo, middle: medio centro}
counts: {2: dos ambos ambas, 3: tres}
ordinals: {1: primero primera, 2: segundo segunda último última}
relations:
  {in_front_of: delante, left_of: izquierda, right_of: derecha, next_to: lado junto, behind: detrás, under: debajo bajo, in: dentro, on: sobre encima en, to: a al hacia}

phrases:
  caption: "una foto de un {phrase}."
  this: "este objeto"
  you: "ti"
  which_side: "¿A la izquierda o a la derecha?"
  which_height: "¿Arriba o abajo?"
  which_other: "¿Cuál? Míralo o descríbelo."
  first: "el primero"
  second: "el segundo"
  cheaper: "{cheaper} es más barato: {low} frente a {high}."
  same_price: "Los dos cuestan {low}."
  no_prices: "No puedo leer los dos precios."
  seen: "Lo vi por última vez {age}."
  not_seen: "No recuerdo haberlo visto."
  not_in_view: "No veo nada que corresponda a «{phrase}»."
  seconds_ago: "hace {count} segundos"
  minutes_ago: "hace {count} minutos"
  hours_ago: "hace {count} horas"
  cannot_name: "No sé qué es eso."
  cannot_tell: "No puedo saberlo solo con mirar. Lee la etiqueta o pregunta a alguien que lo sepa."
  that_is: "Es: {name}."
  may_be: "Puede ser: {name}."
  may_be_either: "Puede ser {first} o {second}."
  notes_say: "Las notas sobre {name} dicen: {text}"
  notes_may_say: "Puede ser {name}, cuyas notas dicen: {text}"
  not_in_notes: "No lo sé. Las notas sobre {name} no lo dicen."
  print_says: "Leo en él: {text}"
  learned: "Lo recordaré: {name}."
  forgotten: "Olvidado: {name}."
  nothing_taught: "No he aprendido nada así."
  cannot_learn: "No distingo un objeto y un nombre que aprender."
  learns_no_people: "Parece una persona, y no aprendo personas."
  nothing_said: "No tengo nada que repetir."
  pick_up: "¿Recojo {thing}?"
  move: "{thing}, ¿{where}?"
  go: "¿Voy {where}?"
  do: "¿{words}?"
  do_with: "{words}, ¿con {thing}?"
  at: "allí"
  on: "sobre {goal}"
  in: "dentro de {goal}"
  under: "debajo de {goal}"
  next_to: "junto a {goal}"
  behind: "detrás de {goal}"
  in_front_of: "delante de {goal}"
  left_of: "a la izquierda de {goal}"
  right_of: "a la derecha de {goal}"
  to: "hacia {goal}"
  confirmed: "Confirmado."
  expired: "Esa orden se ha cancelado. Dala otra vez."
  no_thing: "No sé a qué objeto te refieres."
  no_destination: "No sé dónde. Mira el lugar mientras lo dices."
  is_person: "Parece una persona, así que no transmito esa orden."
