# English. docs/conversation.md explains each key, and how to add a language.
words:
  demonstratives: this that these those
  pronouns: it its he she him his her they them their
  places: here there
  speaker: me us
  links: than and or as with to from like on in into inside under for match fit
  alternatives: or
  negations: not no never nope don doesn didn isn wasn shouldn mustn dont
  assents: yes yeah yep yup ok okay sure correct right exactly absolutely definitely certainly indeed affirmative confirm confirmed alright fine proceed ahead do go good course
  reservations: but if unless except instead other maybe later wait he she they
  repairs: no wait sorry actually mean rather
  stops: stop nevermind halt cancel abort freeze quiet enough
  of: of
  overviews: about describe explain
  also_nouns: can orange
  placeholders: one ones thing things thingy object item shape stuff gadget device contraption product something
  others: >
    a an the i my you your we our what which who whose where when why how is are was were be am s t m re ve ll d do does
    did can could would will should may might has have had so at by off up out over about now please just again too
    also called further farther more bit slightly another very far hey okay ok um uh oh well tell know sounds thanks thank
    colour color coloured colored

colours:
  red: red
  orange: orange
  yellow: yellow golden gold
  green: green
  blue: blue
  purple: purple violet
  pink: pink
  brown: brown beige
  black: black dark
  white: white
  gray: gray grey silver
positions: side corner edge end back hand
sides:
  left: left leftmost
  right: right rightmost
  top: top upper above higher up
  bottom: bottom lower below down underneath
  middle: middle center centre
sizes:
  large: big bigger biggest large larger largest closest nearest closer front foreground
  small: small smaller smallest little tiny farthest furthest background
extents:
  group: these those
  whole: whole entire everything all
  part: part only
counts: {2: two both, 3: three}
ordinals: {1: first former, 2: second latter last}
relations:
  in_front_of: front
  left_of: left
  right_of: right
  next_to: next beside near by
  behind: behind
  under: under underneath below beneath
  on: on onto
  in: in into inside
  to: to towards

phrases:
  article: "the {name}"
  caption: "a photo of a {phrase}."
  this: "this"
  you: "you"
  which_name: "{first} or {second}?"
  which_side: "The one on the left, or the one on the right?"
  which_height: "The upper one, or the lower one?"
  which_other: "Which one do you mean? Look at it, or describe it."
  first: "the first one"
  second: "the second one"
  cheaper: "{cheaper} is cheaper: {low}, against {high}."
  same_price: "They cost the same: {low}."
  no_prices: "I can't read a price for each of them."
  seen: "I last saw it {age}."
  seen_near: "I last saw it {age}, near {landmark}."
  not_seen: "I don't remember seeing that."
  not_in_view: "I don't see any {phrase} here."
  seconds_ago: "{count} seconds ago"
  minutes_ago: "{count} minutes ago"
  hours_ago: "{count} hours ago"
  cannot_name: "I can't tell what that is."
  cannot_tell: "I can't tell that by looking, so please check the label or ask someone who knows."
  that_is: "That's {name}."
  may_be: "It may be {name}."
  may_be_either: "It may be {first} or {second}."
  notes_say: 'The notes on {name} say: "{text}"'
  notes_may_say: 'It may be {name}, whose notes say: "{text}"'
  not_in_notes: "I don't know. The notes on {name} don't say."
  print_says: 'I read on it: "{text}"'
  learned: "I'll remember that this is {name}."
  forgotten: "I've forgotten {name}."
  nothing_taught: "I have no such lesson to forget."
  cannot_learn: "I can't make out an object and a name to learn."
  learns_no_people: "That looks like a person, and I don't learn people."
  nothing_said: "I have nothing to repeat."
  pick_up: "Pick up {thing}?"
  move: "{thing}, {where}?"
  go: "Go {where}?"
  do: "{words}?"
  do_with: "{words}, with {thing}?"
  at: "over there"
  on: "onto {goal}"
  in: "into {goal}"
  under: "under {goal}"
  next_to: "next to {goal}"
  behind: "behind {goal}"
  in_front_of: "in front of {goal}"
  left_of: "to the left of {goal}"
  right_of: "to the right of {goal}"
  to: "to {goal}"
  confirmed: "Confirmed."
  expired: "That command has been cancelled, so please give it again."
  no_thing: "I can't tell which object you mean."
  no_destination: "I can't tell where to. Look at the place as you say it."
  is_person: "That looks like a person, so I won't pass that on."
