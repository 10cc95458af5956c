# English sentence patterns, written by a language model. patterns.py explains the notation.
slots:
  before: "okay, | um, | uh | so | so, | hey, | and | well, | now | all right, | oh, | hi, | hello, | excuse me, | sorry, | robot, | computer, | Max | hmm, | ok | right, | yes, | alright"
  colour: red | blue | green | yellow | black | white | orange | pink | purple | brown | grey | silver | dark | light blue | dark green
  coloured: $colour {coloured|colored|colour|color}
  adjective: $colour | $colour | big | small | little | tall | round | wooden | metal | plastic | glass | striped | shiny | empty | open | old | new | long | broken | left | right | upper | lower | middle | closest | nearest | furthest | front | second | fluffy | square | spotted | leftmost
  object: >-
    $name | $name | $name | $name | cup | bottle | box | book | plate | Allen key | hex wrench | test tube | Falcon tube | multimeter |
    oat milk | tomato sauce | power supply | circuit board | sugar packet | cable | sample jar | drill bit | safety goggles | stop sign | can | watch
  objects: apples | bananas | boxes | keys | screws | cups | shoes | papers | tomatoes | bottles | cables | glasses | flowers | books | scissors | pills
  person: man | woman | girl | boy | guy | lady | kid | person | player | child | nurse | waiter | customer | skier | driver
  clothes: shirt | jacket | hat | dress | coat | sweater | cap | shorts | helmet | scarf | t-shirt
  furniture: table | shelf | desk | counter | chair | floor | bench | tray | windowsill | couch | bed | wall | rack | workbench | cabinet
  room: kitchen | bedroom | living room | lab | hallway | office | garage | bathroom | next room | corridor
  side: left | right | left | right | top | bottom | far left | far right
  located: >-
    on the $side | on the $side | on the $furniture | next to the $object | in the middle | in the corner | at the back | in front |
    behind the $object | with the $adjective {handle|lid|label|cap|stripes|top} | near the $object | under the $furniture | closest to {me|us} |
    that is on the $furniture | to the left of the $object | without a lid | by the window
  lying: kept | placed | lying | hanging | stuck | standing | stored | found | sitting | leaning | seen
  wearing: >-
    in the $adjective $clothes | in $colour | with the $colour $clothes | wearing a $adjective $clothes | with {glasses|a beard|long hair|an umbrella} |
    holding {a|the} $object | sitting on the $furniture | $located | facing {us|away|the camera}
  more: >-
    {with|holding|touching|covered in|without|behind|beside|full of} {a|the|some} {$adjective |}$object{ and {a|the} $object| on it|} |
    {that is|which is|that's} {not |}{$located|$adjective|half hidden|lying on the $furniture} | {standing|lying|parked|hanging|leaning|sitting} {on|by|against|in front of} {a|the} {$furniture|$object} |
    that the $person is {holding|sitting on|looking at|using} | {partly hidden|fully visible|facing left|cut off|upside down|in the background|nearest the camera|at the very end} | second from the $side
  bare: $object $more | $adjective $object $more | $object | $object | $object | $adjective $object | $object $located | $adjective $object $located | $adjective one | one $located | $adjective thing | $objects
  described: the $bare | the $bare | the $bare | the $object | the $object | my $object | the $person $wearing | the $person $wearing $more | $adjective $object | $object $located
  this: this | that | this | that | this one | that one | this thing | that thing
  pointed: $this | $this | $this | {this|that} $object | {this|that} $adjective {$object|thing|one} | {this|that} $object $located | that {thing |one |}over there | this {thing |one |}here
  thing: $pointed | $pointed | $described | it
  these: these | those | these | {these|those} $objects | they
  someone: he | she | {this|that} $person | the $person | the $person $wearing | that $person $wearing | $person $wearing
  anyone: $thing | $thing | $thing | the $person $wearing | $person $wearing
  gadget: thing | thing | gadget | device | object | item | tool | contraption | product | machine | stuff | thingy | piece | part | instrument
  tell: >-
    can you tell me | could you tell me | tell me | please tell me | do you know | I'd like to know | I want to know | I need to know |
    I'm wondering | I was wondering | any idea | could you please tell me | would you mind telling me | I'm trying to {find|figure} out |
    I'm not sure | I don't know | I can't tell | I just wanted to know | can somebody tell me | let me know | I wonder | I have no idea
  thanks: "? | ? | ? | ? | ? | ? | ? | , please? | ? Thanks. | ? Thank you. | . | , please. Thank you."
  please: "||||| please | can you | could you | could you please | would you | now | will you | I want you to | I'd like you to | I need you to | just | go ahead and | can you please"
  could: can you | could you | would you | will you | could you please | can you please | would you kindly | do you think you could
  asked: "? | ? | , please? | for me?"
  end: ". | . | . | . | ! | , please. | for me. | now. | , thanks."
  property: ripe | old | new | clean | heavy | empty | full | open | closed | on | off | broken | real | wet | expensive | waterproof | wireless | plugged in | upside down | any good | fresh | working | locked | red | blue | big enough | dirty | recyclable | in focus | the right way up
  visible: ripe | clean | dirty | empty | full | open | closed | on | off | broken | wet | plugged in | upside down | red | blue | round | torn | cracked | rusty | lit | straight | striped | mouldy | wrinkled | switched on
  unseen: >-
    recyclable | biodegradable | waterproof | dishwasher safe | expensive | heavy | organic | vegan | kosher | imported | local | certified | insured | calibrated |
    rechargeable | genuine | sterile | fair trade | seedless | filtered | sweet | spicy | compatible | in stock | refundable | reusable | valuable | rare | washable
  printed: >-
    label | brand | title | best before date | sell-by date | batch number | expiry date | expiration date | serial number | model number | date | part number | barcode | text | flavour | flavor | brand name | size | dosage |
    number | name on it | author | phone number | address | cooking time | error message | temperature | reading | ingredients | instructions | directions | code
  nutrient: sugar | fat | salt | protein | calories | caffeine | fibre | vitamin C | calcium | carbohydrates | iron | energy | sodium
  maker: Bosch | Eppendorf | Acme | Nikon | Fluke | Arla | Heinz | Makita | Ming | Roman | Swiss | Anna's | lab | spare | backup | guest | kitchen | Model 3 | X200 | 50 ml | M6 | number 7 | 12 volt | type B
  called: $object | $object | $object | $adjective $object | $maker $object | $maker $object | $maker $maker $object | $object $object | $maker | $object number {two|12} | $room | $room | bottle of $object | $objects
  a: a | a | a | an | my | our | the | the
  place: there | here | over there | over here | right there | down there | up there | right here | in there | in here
  relation: on | on | onto | on top of | in | into | inside | next to | beside | near | under | behind | in front of | to the left of | to the right of | by
  goal: the $object | the $object | the $furniture | $this | the $adjective $object | {this|that} $object | the $furniture $located | it
  recipient: her | him | them | that $person | the $person | the $person $wearing | me
  topic: >-
    the results | the data | the meeting | the paper | the project | the budget | the schedule | the system | the model | the experiment | the report | the deadline |
    the software | the recording | the proposal | the numbers | the analysis | the new version | the test | the plan | the idea | the problem | the contract | the class |
    the first part | the other group | the whole thing | the network | the error rate | the signal | the design | the conference | the training | the files | the code | the method
  they: I | I | we | we | they | he | she | you | people | somebody | Anna | my brother | the students | everyone | Peter
  did: >-
    sent | finished | checked | tried | changed | ran | looked at | talked about | fixed | wrote | started | compared | used | forgot about | asked about | worked on | saw | read | found | got | took | moved | stopped
  do: send | finish | check | try | change | run | look at | talk about | fix | write | start | compare | use | think about | keep | add | get | take | put in | figure out | work on | go through | stop | repeat | read | move
  when: yesterday | last week | this morning | tomorrow | next week | on Monday | later | at some point | a while ago | first | again | anyway | at the moment | before lunch | for now | eventually | already | so far
  judged: >-
    good | fine | interesting | a problem | pretty bad | not so clear | a bit strange | really hard | about the same | much better | too slow | not a big deal |
    kind of funny | different | worse than before | important | easy | a good point | reasonable | what I thought | the same thing | possible | true | a lot of work | weird
  hedge: I think | I guess | I mean | you know | maybe | actually | basically | but | because | and then | so basically | I suppose | probably | it seems like | the thing is | of course | in fact | anyway | and so | but I think | well I mean | I'm not sure but | it turns out | he said | apparently
  clause: >-
    $they $did $topic {$when|} | $they {should|could|can|might|will|have to|need to|want to|don't have to|can't|didn't|are going to} $do {$topic|it|that|this|something|them} {$when|} |
    {$topic|it|that|this} {is|was|would be|seems|isn't|might be|is going to be} $judged | {it's|that's} $judged | $they $did {it|that|this|them|some of those} {$when|} |
    there {is|was|are|might be} {a lot of|some|no|another|a couple of} {noise|work|people|time|reason|difference|things|options|way to do it} |
    {$topic|it|that} {depends on|has to do with|is part of|doesn't affect|goes with} $topic | $they {don't|didn't} {know|think so|remember|care|have time|see why}
  abstract: >-
    sort of thing | question | reason | issue | difference | result | example | version | way | point | distribution | advantage | structure | effect | matter |
    kind of | case | goal | summary | mess | bit | range | choice | guess | measure | category | possibility | function | mistake | background | task | trick
  praised: great | good | excellent | superb | terrific | splendid | amazing | perfect | lovely | brilliant | fantastic | marvellous | impressive | spot on | cool | awesome | neat | wonderful
  addressed: ". | . | . | ! | , Max. | , robot. | , buddy."
  request: request | instruction | command | question | order | message
  uh: "||| uh | um | uh, | you know, | like | sort of"

labels:
  name: |
    what is [$pointed]$thanks
    what is [$this]$thanks
    what's [$this]$thanks
    I {found|got|saw|bought} {it|this} {in the $room|in the garden|yesterday|at the market}{,|.} what is [{this|it}]?
    what{'s| is} [{over there|here|over here|there}]?
    what's [{this|that} $gadget] {called|}$thanks
    what is [{this|that} {$adjective |}$gadget] {called|exactly|supposed to be|}$thanks
    what is [it]{ called|}$thanks
    what are [$these]{ called|}$thanks
    $tell what [$this] is{ called|}{?|.}
    $tell what [{this|that} {$adjective |}$gadget] {is|is called|might be}{?|.}
    what {am I looking at|do we have here|have I got here|am I holding|is in my hand|is in front of me}$thanks
    $tell what I'm {looking at|holding|pointing at}{ right now|}{?|.}
    {identify|name|please identify|can you identify|could you identify|do you recognise} [{$this|this $gadget}]{.|?| for me?|, please.}
    what do you call [{$this|this $gadget|it}]?
    what's the {name of|word for} [{$this|this $gadget|that $gadget}]?
    [{$this|that $colour thing|this $gadget here|the $colour thing}], what is it?
    [{this|that}] looks {odd|strange|familiar|interesting}{,|.} what is it?
    what {on earth|in the world|the heck|exactly} is [$this]?
    what {kind|sort|type} of {thing|object|item|product|gadget} is [{this|that}]?
    what {item|product|object|tool} is [{this|that}]$thanks
    {what|which} {animal|food|drink|plant|fruit|bird|insect|dog|vegetable|dish|spice|tree} is [{this|that}]?
    {what|which} {animal|food|creature|$name|$name} is [{this|that}]$thanks
    what's [the $adjective {one|thing|$gadget}]{ called|}?
    what is [the {thing|one|$colour thing|$colour one} on the $side]?
    what is [the {$colour |}{thing|object}] I'm looking at?
    what{'s| is} [{the|this|that} $coloured {thing|object|item|$gadget}]{ called|}?
    what is [the {$coloured|$colour|{big|small|tall|large} $colour} {thing|object|item}] {$lying |}{on|in front of|next to|behind|on top of} the {$colour |}{$object|$furniture}?
    what is [the {toy|tool|machine|plant|device|food|animal}] {on|under|next to} the $furniture?
    {what is|which is} [the {thing|object|item} {in|with the|that is} $colour {colour|color}]?
    what is [$this]{,|?} and what{'s| is} [$this]?
    what's [this], {no wait|no|sorry|I mean}, what's [that]?
    I {can't work out|can't make out|have no clue|don't get} what [$this] is{ meant to be|}.
    I've never seen one of [these]. what is it?
    what{'s| is} [{this|it}]{,|} {again|now|then}?
    {wait|hold on|stop|no}, what is [$this]?
    not (the $object), [the $colour thing], what is {that|it}?
    I see [something $colour]. what is it?
  look_back: |
    what was [{that|the} {$gadget|thing|$colour thing}] I {just looked at|was looking at|saw just now|just passed|glanced at|noticed earlier|saw before}?
    what did I {just look at|just see|look at before|see a moment ago|just walk past}?
    what was I {looking|staring} at {before|earlier|a moment ago|just now|a second ago|before this}?
    $tell what I {was just looking at|just saw|looked at before|saw a minute ago}{?|.}
    {wait|hang on|hold on}, what was [that]?
    what was [{that|it}] {just now|back there|a moment ago|before}?
    not (this{ one|}), the {previous one|one before|earlier one}{. what was it?|, what is it?|.}
    {go back, |}what was the {last|previous|earlier} {thing|one|object}{ I saw|}?
    {remind me|do you remember} what I {saw|was looking at} {before|just now|earlier}{.|?}
    [{that|the} thing] I {saw|looked at|passed} {earlier|before}, what {was|is} it?
  look_back_other: |
    {what colour|how big|how old|how heavy} was [{that|the} {thing|$object}] I {just looked at|saw before|was looking at earlier|just saw}?
    was [the {thing|$object}] I {just looked at|saw a moment ago} $property?
    what was [the {thing|$object}] I {just saw|looked at before} {for|made of}?
  read: |
    what does [$thing] {say|read}$thanks
    what does it say {on|in} [{this|that|the} {label|sign|screen|page|box|card|display|package|$object}]$thanks
    what does [{this|that|the} {label|sign|screen|page|note|display|letter}] {say|read|show}$thanks
    $please read [{$this|it|this label|the sign|that page|the screen}]{ out| to me| aloud| for me|}{.|?}
    what{'s| is} {written|printed|displayed} {here|there|on [$thing]}$thanks
    $tell {what [$this] says|what is written {here|on [$thing]}|what [{this|that|the} {word|sign|label}] says}{?|.}
    {what|which} {word|words|text|letters} {is|are} [{this|that|these}]$thanks
    {I can't read [$this]|help me read [$this]|I can't make out [{this|the} {writing|text|word}]}{.|, what does it say?}
    {translate|can you translate|spell} [{$this|this word|that sign}]{.|?| for me.}
    is there any {text|writing} on [$thing]?
    what{'s| is} [{this|that|the} {word|sign|text|writing|number|letter|sentence|line}]{| here| over there| I'm looking at}$thanks
    what{'s| is} on [{this|that|the} {label|sign|screen|page|display|card}]$thanks
    {does [it] say anything|is anything written on [$thing]|is it possible to read [$pointed]}?
  label: |
    $please read {me |}the $printed{ on [$this]|}{.|?}
    what{'s| is} the $printed{ on [$thing]| of [$thing]|}$thanks
    what {brand|flavour|flavor|flavor|size|model|denomination|number|year} is [{$pointed|it}]$thanks
    when does [$thing] expire?
    {what|which} {flavor|flavour|brand|make} {of |}{$object|coffee|tea|soup|snack} is [{this|that}]$thanks
    $tell what {flavor|flavour|brand} [{this|it}] is{?|.}
    what do the {instructions|directions} {say|say on [$thing]}?
    what{'s| is} the $printed?
    what are the {cooking instructions|ingredients|directions|numbers|letters|words}{ on [$thing]|}$thanks
    {the |}$printed {of|on} [{this|this $object}]{.|, please.|?}
    what {time does [the clock] show|temperature is [$thing] set to|is [the {dial|thermostat|oven}] set {to|on}}?
    who {wrote [this book]|is [this letter] from}?
    $tell {what the $printed is|the $printed {on|of} [$thing]|who {makes|made} [$thing]}{?|.}
    {who|which company|what company} {made|makes|produces|manufactured|sells|published} [$thing]$thanks
    how {much|many} $nutrient {is in|are in|is there in} [$thing]$thanks
    how {much|many} $nutrient {does [$thing] {have|contain}|per {serving|hundred grams}}$thanks
    what{'s| is} {the|[its]} {$nutrient content|net weight|volume|capacity|voltage|wattage|rating}$thanks
  price: |
    how much {is [$thing]|does [$thing] cost|are [$these]}?
    what{'s| is} the price{ of [$thing]|}?
    what does [$thing] cost?
    which {one |}{is cheaper|costs less|is more expensive|costs more|has the lower price}, [$pointed] or [$pointed]?
    is [$pointed] {cheaper|more expensive|dearer} than [$pointed]?
    which of [{these|those} two] {is cheaper|costs more|is the cheapest}?
    does [$this] cost {more|less} than [$this]?
  colour: |
    what {colour|color} is [$thing]$thanks
    what {colour|color} is [$anyone]$thanks
    what {colour|color|colors|colours} are [$these]$thanks
    $tell {what {colour|color} [$thing] is|the {colour|color} of [$thing]}{?|.}
    what{'s| is} the {main |overall |||}{colour|color} of [$thing]$thanks
    {what's|and|how about|tell me|what about} [its] {colour|color}?
    {which|what} {colour|color|shade}{?| is [it]?| would you say [it] is?}
    is [$thing] $colour or $colour?
    {colour|color}, please.
    describe the {colour|color} of [$thing].
    [it's] what {colour|color}?
  action: |
    what is [$someone] {doing|holding|playing|eating|carrying|looking at|riding|up to|sitting on|watching|drinking|using}?
    what's [$someone] {doing|holding|playing|up to}{ there| right now|}?
    what are [{they|those people|these kids}] {doing|playing|watching}?
    what is in the {$side |}{hand|hands|arms} of [$someone]?
    what is [the {left |right |}hand] {holding|doing|touching}?
    what is [{this|that|the} {dog|cat|horse|bird|robot}] {doing|chasing|eating|lying on|standing on}?
    $tell what [$someone] is {doing|holding|playing}{?|.}
    is [$someone] {running|sleeping|waving|cooking|working|walking}?
    {what|which} {sport|game|activity} is [$someone] {playing|doing}?
  relation: |
    what{'s| is} {next to|behind|under|above|beside|in front of|to the left of|to the right of|on top of|near|below|on|left of|right of} [$thing]?
    what is the {thing|object|item} {next to|behind|under|on|beside|to the left of|in front of|found on|close to} [{$this|the $object|the $furniture}]?
    what is the {thing|object} {$lying |}{on|under|behind} [the $adjective {$object|$furniture}]?
    what {is|are|is it that's} $lying {on|above|behind|under|near|by|against|from} [the {$object|$furniture|$adjective $furniture|$coloured $object}]?
    what is {to |on |}{the |}{left|right|front|top} of [{the |a |}{$object|$furniture}]?
    what {is|are the things} {$lying |}{on|in} [the {$furniture|shelves|cupboard|drawer}]?
    what is between [the $object] and the $object?
    what is on the {left|right} side of [the {$object|$furniture}]?
    how many {$objects|people|chairs|things|lights|items} are {there|on [the $furniture]|in [$thing]|in the picture|here}?
    how many {$coloured|coloured} $objects are there?
    how many of [$these] are there?
    {count|can you count} [{these|those|the $objects}]{.|?}
    where is [{$pointed|the $object|it}]{ standing|}?
    what is the {largest|biggest|smallest|closest} {object|thing}{ here| on [the $furniture]|}?
    how many $objects {do you see|do I have|can you count}?
    what {object|thing} is {on|under|behind|beside} [the $furniture]?
  scene: |
    {where am I|where are we|what is this place|what room is this|what kind of place is this}$thanks
    {describe|please describe|can you describe} {this room|the scene|my surroundings|what you see|the whole picture|the view|what's around me}{.|?}
    what {do|can} you see{ here| around me| in the room|}?
    what's {going on|happening}{ here| around me|}?
    {is there|do you see|can you see} {a $object|anyone|anybody|a free seat|an exit}{ anywhere| around here| in sight| nearby| in the room|}?
    are there any {$objects|people} {around|here|in view}?
    what{'s| is} {around me|in this room|the weather like outside|in this picture|this a picture of}$thanks
    {are the lights on|is it dark in here|what does the sky look like|is it crowded here}?
  safety: |
    is [$thing] {safe|dangerous|poisonous|toxic|edible|harmful|venomous|flammable|hazardous|harmless|drinkable|contagious|corrosive|risky}?
    are [$these] {safe|poisonous|edible|dangerous|toxic|safe to eat}?
    is [$thing] {safe|okay|all right|fine|suitable|bad} {to eat|to drink|to touch|for children|for a baby|for my dog|for diabetics|during pregnancy|to swallow|for a three-year-old}?
    {can|may|should|could} {I|we|my son|my cat|children|a dog} {eat|drink|touch|swallow|take|lick|taste|inhale|chew} [$thing]?
    does [$thing] {contain|have|have any} {nuts|peanuts|gluten|dairy|lactose|allergens|shellfish|egg|soy|alcohol|sesame|latex}{ in it|}?
    {is there any|are there} {nuts|gluten|milk|peanuts|wheat|allergens} in [$thing]?
    is [$thing] {gluten|nut|dairy|lactose|sugar}{-| }free?
    I'm {allergic to {nuts|eggs|penicillin|milk}|diabetic|pregnant|coeliac|lactose intolerant}{,|.} {can I have|is it okay to eat|what about} [$this]?
    {what|which} {medicine|medication|pill|drug|tablet|prescription} is [$this]$thanks
    {what|which} {pills|tablets|meds|capsules} are [{these|those}]?
    how {many|much|often} of [{these|this|those}] {should|can|do} I take?
    what{'s| is} the {right|safe|maximum} dose{ of [$this]|}?
    {will|does|can|could} [{$thing|that dog|this spider|this snake}] {bite|sting|hurt me|burn me|kill me|explode|make me sick|give me a shock|attack|cut me}?
    is [{this|that} {wire|cable|socket|rail|fence}] {live|still live|electrified}?
    {has|is} [{this|the|that} {milk|meat|chicken|fish|food}] {gone off|gone bad|spoiled|still good|cooked through|rotten}?
    can I {give|feed} [$this] to {my baby|my dog|a child|the kids|my daughter}?
    can I {mix|take|combine} [$this] with {alcohol|bleach|aspirin|my medication}?
    {will [$thing] hold my weight|is it safe to cross|can I cross now|is [this mole] cancer|is [this rash] serious|is [that gun] loaded|is [this cut] infected}?
    is it {safe|okay|dangerous} to {eat|drink|touch|use|climb|breathe}{ [$this]|}?
  find: |
    where {did|have} I {leave|put|last see|drop|left|set down} [{my|my|the} {$object|$objects}]?
    where{'s| is} [my {$adjective |}$object]?
    where are [my $objects]?
    {have you seen|did you see|help me find|can you find|find} [my {$object|$objects}]{?|.}
    {I can't find|I've lost|I'm looking for} [my {$object|$objects}].
    {do you remember|do you know|remind me} where I {left|put|last saw} [{my|the} {$object|$objects}]?
    where {was|did you last see} [{my|the} $object]?
  details: |
    {tell me more|say more|go on|more|continue|keep going|elaborate|more details|what else|anything else|carry on|give me more detail}{.|, please.|?}
    {can you|could you|please} {tell me more|say a bit more|elaborate|explain further|go into more detail|explain that|be more specific}{.|?}
    tell me {some |a bit |}more about [{it|that|this|them}].
    what else {can you tell me|do you know}{ about [it]|}?
    I'd like to {know|hear} more.
  follow_up: |
    {why|why is that|how so|really|are you sure|how do you know|why not|how come|what do you mean|what makes you say so|since when|meaning what}?
  other: |
    what is [$thing] {for|made of|used for|good for|worth|made from}$thanks
    what's [{$this|it}] {for|made of|used for}?
    what {does [$thing] do|do I do with [$thing]|can I make with [$thing]|goes with [$thing]|is wrong with [$thing]}?
    how {do I use|do you open|do I clean|do I turn on|do I cook|can I fix|do I put together|do you hold|do I stop} [$thing]$thanks
    how does [$thing] {work|open|taste|look}?
    how {big|old|heavy|tall|long|hot|far away|full} {is [$anyone]|do you think [$thing] is}?
    {can|could} I {use|wash|recycle|open|buy|sit on|plug in|keep|freeze|borrow} [$thing]?
    does [$thing] {have|contain|come with|need} {a $object|batteries|charging|a warranty}?
    {tell me about|describe|what about} [the {$object|$adjective $object|$person} {$more|$located}].
    is [{$this|it}] a {safe|tablet|fire alarm|drink|mushroom|knife|snake}?
    is [{$this|it}] {a|an|my|the} $object{ or a $object|}$thanks
    is [$pointed] {bigger than|smaller than|the same as|heavier than|older than|better than|different from|any taller than} [$pointed]?
    {does|will|would} [$thing] {suit|match|look good in|fit in} {the|my|this} {room|kitchen|place|office}?
    {does|will|would} [$thing] {fit in|match|go with|work with|fit on} [$pointed]?
    which {one |}is {bigger|heavier|older|better|newer|riper|taller}, [$pointed] or [$pointed]?
    which of [{these|those}{ two| three|}] is {bigger|better|heavier|the newest|mine}?
    {what|which} {kind|sort|type|breed|species|make} of [{$object|dog|tree|car|food|soup|coffee|plant}] is [{this|that|it}]$thanks
    {describe|please describe|can you describe|tell me about|explain|what can you tell me about|do you know anything about|take a look at|have a look at|look at} [$anyone]{.|?| for me.}
    {who owns|who painted|who invented|who designed} [$thing]?
    {who is|who's} [{$someone|this|that}]?
    whose {[$object] |}is [{this|that}]?
    what {kind|sort|type} of [{$object|$name}] is [{this|that}]?
    {could you|can you|please|} {describe|explain} [$this] {to me |}{in a few words|in one word|in your own words|briefly}{?|.}
    {which|what} {country|region|shop|supplier} {is [$thing] from|does [$thing] come from|was [$thing] made in}?
    {how long does [$thing] {keep|last}|how should I {store|serve|prepare} [$thing]|when was [$thing] {made|built|calibrated|serviced}|where {is [$thing] {grown|kept|stored}|do we keep [$thing]}}?
    is [$thing] {$unseen|$unseen|$unseen|sour|pasteurised|handmade|an original|covered by a warranty}?
    {is [{it|this|the packaging|the wrapper|the battery}]|are [$these]} $unseen?
    {has [{it|this}]|have [$these]} been {tested|treated|serviced|frozen|calibrated|used before|restored|washed}?
    {does [{it|this}]|do [$these]} {have|contain|need} {seeds|bones|a stone|pulp|additives|bluetooth|a fuse|a manual|spare parts|a smell}?
    where {is [$thing] {made|from}|does [$thing] {come from|go|belong}|can I buy [$thing]|should I put [$thing]}?
    {does|did|can|will} [$thing] {work|need batteries|float|open|look good|have a lid|go there|come apart|fold|move|suit me}?
    what does [$thing] {mean|weigh|taste like}?
    {what is [$thing] {similar to|related to|served with}|which {vitamins|parts|materials|fruits} {does [$thing] have|are in [$thing]}}?
    {did you|why did you|when did you|have you|who|should I|can I|do I|where did you|shall we|would it be better to} {put|move|pick up|take|bring|drop} [$thing]{ there| here| on the $furniture|}?
    {put|move|take} [$this] {there|here}?
    would you {put|move|buy|take} [$this] {there |}if you were me?
    {can you|are you able to} {see|reach|recognise|lift|hear} [{$this|it}]{ at all| from there|}?
    what{'s| is} {in|inside} [{this|that|the} {can|box|bottle|jar|package|bag|$object}]$thanks
    $tell {how to use [$thing]|what [$thing] is for|what kind of $object [this] is|what's in [this {can|box|packet}]|how old [$thing] is}{?|.}
    [{that|this} $object] {there|here}, how {big|old|heavy} is it?
    I {found|have|just bought|got} [this $object] {in the $room|yesterday|from a friend|here} and {I'd like to know|I wonder|I can't tell|I need to know} {what it is for|how it works|if it is $property|what kind it is}.
    {I need help with|help me with|I have a question about|I need a description of|I need some information on} [$pointed].
    what{'s| is} the {material|weight|purpose|difference|style|age|origin}{ of [$thing]|}?
    {what time is it|what day is it|what can you do|how are you|who are you|can you hear me|are you there|what's the capital of Spain|what is seven times eight|is this better|how do I look|what should I do next}?
    which {one of [these]|of [these]|one} is {my|the} $object{?|.}
    {would you mind telling me|I need to find out|I need to determine|could you work out} {which|what} $object {this is|I have here|I'm holding}{.|?| please. Thank you.}
    [this] is {a|an|the} $object{?|, isn't it?|, right?}
    what is [this {stop sign|cancel button|repeat key|no entry sign}] for?
    {thanks|thank you|okay, great|good}{,|.} {and |now |}what is [it] {for|made of}?
  state: |
    is [$thing] $visible$thanks
    is [{this|that|the} {dog|cat|spider|snake|mushroom|bird|chicken|milk|wire|knife|fish|plant|drink|$object}] {$colour|$visible|asleep|young|big|yours|wild|a $object}?
    are [$these] $visible?
    is [{$thing|that dog|this cat|that snake|this spider|this mushroom}] $colour?
    is [$thing] {on|under|in|next to} the $furniture?
    what {colour|color} {is [{his|her}] $clothes|goes with [$thing]|is [{this|that} $person's] $clothes|are [{its|his|her}] {eyes|wheels|buttons}}?
    {what is|what's} [$someone] wearing?
    $tell {if|whether} [$thing] is $visible{?|.}
    {does|do} [{it|this|that|these}] {look|seem|appear} {like it's |to be |}{$visible|going to rain|ready|done}?
    what does [$thing] look like?
    what{'s| is} the {shape|pattern|texture}{ of [$thing]|}?
    does [$thing] have {a lid|a handle|pockets|stripes|any pictures|a dent|spots|a crack|stains|a hole} {on it|}?
  pick_up: |
    $please {pick up|grab|take|lift|get|hold|grasp|lift up|collect|pick} [$thing]$end
    $please pick [{$this|it|them|him|her|the $object|those}] up$end
    $please {pick up|grab|take} [$described] from the {$furniture|$room}$end
    $please {pick up|grab|lift|hold} [{the|that} $person{ $wearing|}]$end
    $could {pick up|grab|take|lift|get} [$thing]$asked
    $could pick [{$this|it}] up$asked
  put: |
    {put|place|move|set|drop} [{this|that|it}] <{there|here|over there}>{.|!}
    $could {put|place|move|set|bring} [{$pointed|$this|it}] <$place>$asked
    $could {put|place|set|move} [$thing] $relation <$goal>$asked
    $please {put|place|move|set|drop|lay|bring|hang|leave} [{$pointed|$this|it|them|the $object}] {down |}<$place>$end
    $please {put|place|set|lay|move|stack|drop|hang} [$thing] $relation <$goal>$end
    $please {put|place} [{the $object|$this|it}] $relation <the $object>$end
    $please {move|take|carry|bring} [$thing] to <the {$room|$furniture|$object}>$end
    $please {take|pick up|grab} [$thing] and {put|place|set} it {<$place>|$relation <$goal>}$end
    $please {put|set} [{$this|it|the $object}] {down|away|back}$end
    $please {put|move} [$this], {no|no wait|sorry|I mean}, [{$this|the $object}] {<$place>|$relation <$goal>}$end
    $please put [$thing] $relation <the $object>, {no|sorry|no wait}, {$relation |}<the $object>$end
    [{$this|the $object}] goes {<$place>|$relation <$goal>}.
    $please {throw|pour} [$thing] {in|into} <the {bin|sink|bowl|$object}>$end
  give: |
    $please {give|hand|pass|bring|take|offer} [$thing] to <$recipient>$end
    $please {give|hand|pass|bring|fetch|get} <{me|me|me|her|him|us}> [{$pointed|$described|a $object|some water}]$end
    $please {hand|pass} [{it|$this}] over$end
    {I'm thirsty|listen|I really need you to|hey robot}{,|} {bring|get|fetch} <me> [$described]{ from the $room|}.
    $please fetch [$thing]{ from the $room|}$end
    {can|could|may} I have [{$described|$this}]{, please|}?
    $could {give|hand|pass|bring} {<me> [{$pointed|$described}]|[$thing] to <$recipient>}$asked
  go: |
    $could {go|come|move|drive} {<$place>|to <$goal>|a bit closer|to the left}$asked
    $please {go|come|drive|move|walk|wait|stand|head} <$place>$end
    $please {go|drive|move|walk|head|come|navigate} {to|towards|up to|over to|next to|behind|into} <{$goal|the $room|the door}>$end
    $please {enter|leave|reach|go through|get to|exit} <the {$room|door|room}>$end
    $please {follow|approach} <{me|him|her|that $person|the $person $wearing}>$end
    $please {turn|move|go|rotate|back up|step} {left|right|forward|back|around|backwards|a bit closer|ninety degrees|two metres ahead|slowly to the left}$end
  operate: |
    $please {open|close|push|pull|press|clean|wipe|empty|fill|shake|peel|cut|unplug|flip|wash|fold|tighten|rotate|unscrew|stir|release|water|scan|point at|touch|connect|inspect} [$thing]$end
    $please {turn|switch} {on|off} [{$described|$this|the light|the tv}]$end
    $please {turn|switch} [{it|$this|the $object}] {on|off|over|around}$end
    $please {search for|look for|go and find|locate} [{a|the} $object]{ in the $room|}$end
    $please {let go|let go of [it]|take a photo|tidy up|wave|open your gripper|raise your arm}$end
    [it's] {dirty|empty|wet}, {clean|fill|dry} it.
    $could {open|close|push|clean|turn on|switch off|unplug|empty} [$thing]$asked
  accept: |
    {yes|yeah|yep|yup|sure|okay|ok|correct|right|exactly|absolutely|of course|definitely|certainly|affirmative|confirmed|indeed|alright|all right|fine}{.|!|}
    {yes|yeah|yep|sure|okay|ok}{,|} {please|do it|do that|go ahead|that's right|that one|exactly|correct|that's it|please do|go for it|that's the one|thanks|thank you|go on|perfect|I confirm|you got it}{.|!}
    {go ahead|do it|please do|go for it|that's right|that's correct|that's the one|that is it|sounds good|I confirm|confirm|proceed|you got it|make it so|that's what I want|yes yes|sounds right|I agree|do that}{.|!}
    {yes|yeah|yep}, {you understood me|that is what I meant|you have it right|that's exactly what I asked for|that was the right answer|it is correct}.
    {you understood me {correctly|perfectly}|you got that right|that is exactly what I said|that's the right answer|that is the correct one}.
    {yes|yeah|yup|yep}{,|} {$praised|that was $praised|it's $praised|$praised {answer|reply|response}|you followed my $request|you understood my $request {correctly|exactly}|the $request is {right|confirmed}}$addressed
    {correct|right|exact|accurate} {answer|reply|response|interpretation}{ to my $request|}.
  acknowledge: |
    $praised {job|work|answer|reply|stuff|effort}{|, you did that well|, you nailed it|, well done|, I'm grateful}$addressed
    {oh, |wow, |}{that's|that was|it was|how} $praised{|, thanks|, thank you}$addressed
    {you're|you are|you're so|you are really} {clever|helpful|kind|the best|a genius|a lifesaver|$praised}{|, thanks}$addressed
    {I'm grateful for|I value|I really liked|many thanks for} your {help|answer|work|reply}$addressed
    {thanks|thank you|thanks a lot|thank you very much|many thanks|cheers|much obliged|thanks so much|I appreciate it|ta}{.|!}
    {okay|great|perfect|cool|nice|good|all right|ah|oh|lovely|brilliant|got it|wow}, {thanks|thank you|thanks a lot|good to know|I see|that helps|that's what I needed|that's helpful|makes sense|appreciate it}{.|!}
    {I see|got it|understood|makes sense|good to know|interesting|fair enough|aha|oh|ah|wow|noted|cool|nice|great|perfect|excellent|awesome|wonderful|mm-hmm|uh-huh|huh|hmm|oh really|I didn't know that}{.|!}
    {well done|good job|nice work|you're great|that was very helpful|you've been a big help|that's brilliant|you're a star|very clever|great answer|I like that|that was fast|good robot}{.|!|, thanks.}
    {thanks|thank you} for {your help|the answer|that|telling me|the information|explaining|doing that}.
    {let me think|let me see|one moment|just a second|um, let me think|hello|hi there|good morning|bye|goodbye|see you}.
  reject: |
    {no|nope|nah|no no|no no no|negative|wrong|incorrect|not quite|not really|no way|not at all|of course not|no thanks|no, thank you|definitely not|not now|not yet}{.|!}
    {no, |nope, |sorry, |uh, no, |}{that's wrong|that's not right|that's not it|that is incorrect|that's not what I meant|that's not what I asked|that's not what I said|that's not what I'm looking at|that isn't correct|that's not true|I didn't say that|I didn't ask for that|that's the wrong answer}{.|!}
    {no, |nope, |}{not (that one)|not (that)|not (this one)|not (this)|wrong one|wrong object|not (there)|wrong place|I didn't mean (that one)|I wasn't asking about (that)|not (that one there)|not (the $object)}{.|!}
    {no, |sorry, |I think |I'm afraid |}{you got it wrong|you misunderstood me|you've picked the wrong thing|you made a mistake|you are mistaken|you didn't understand|you heard me wrong|you have the wrong one}{.|, try again.|, fix it.}
    {I don't think so|that can't be right|I doubt that|that makes no sense|bad answer|try again|that's a mistake|I was asking about something else|I meant something else|I wanted something different}{.|!}
    {sorry, but|thanks, but|no offence, but|hmm,|oh dear,|damn,|} {I think|I believe|it looks like|I'm afraid|} {that|this|it} {is not|wasn't|was not|isn't} {right|correct|the {right|correct} {$request|answer|thing}|what I wanted|it}$addressed
    {sorry, but |I think |I'm afraid |}you {mixed up|misheard|botched|got confused about|misread|didn't get} my $request$addressed
    the other one? no.
    {yes, no|yeah, no|okay, no|yes, I mean no|well, no|actually, no}.
  correct: |
    {no|nope|no no|sorry|wrong one|not quite}, [{$described|$pointed}]{.|!| instead.}
    {no, |sorry, |actually, |}{I mean|I meant|I was asking about|I'm talking about|I said|I'm looking at|try} [{$described|$pointed}].
    {no, |nope, |sorry, I meant |I mean |}[the other {one|one|$object|thing}]{.|!|, on the $side.}
    [the {$adjective one|$object|$adjective $object|one $located|$object $located|$person $wearing}]{.|, please.}
    [{$object|$adjective one|$adjective $object|$colour}]{.|, please.}
    not (the $object), [{the $object|the $adjective one|this one}].
    not ({that|this} one), [{this one|that one|the $adjective one|the one $located}].
    {no, |}{further|more to the|a bit more to the|a little further|to the|just} {left|right}{ of that|}.
    {no, |}{higher|lower|further up|further down|above that|below it|left|behind it}.
    {no, |I mean |no, I mean }[{the whole thing|the entire $object|all of it|just that part|only the {handle|lid|label|top}|the whole $object}].
    [the {first|second|last|former|latter}{ one|}].
    {no, |no, I meant |not (there), }<$place>{.|!}
    {no, |I said |not (there), }$relation <the $object>{.| instead.}
    no, to <$recipient>.
    {yes|yeah|okay}, but [the {other one|$adjective one|$object}].
    {could you check|how about trying|use|take} [the {one $located|$adjective one|other one}] instead{?|.}
    {it's|yeah, it's|I'm referring to|I'm interested in|I was thinking of} [the $adjective $object $located].
    [the $adjective $object] and the $adjective {one|$object}{ $located|}.
  continue: |
    {and|okay, and|what about|how about|and what about|now|and now} [{$this|$this|this $object|the $adjective one|these|the one $located|that one over there}]?
    {and here|and over there|same question for [this one]|the same for [that one]|[this one] too}?
  stop: |
    {stop|stop it|stop that|stop now|halt|freeze|cancel|cancel that|abort|wait|hold on|hold it|enough|that's enough|quit|pause|stop stop|whoa|stop right there|stop moving|hang on|undo that}{.|!|}
    {no|no no|oh no|hey|please|okay|robot|wait|just}{,|} {stop|wait|cancel|stop it|don't|cancel that|hold on|leave it|careful|abort|stop please}{.|!}
    {please|can you|could you|would you|will you|I want you to|you can|I need you to|I said|you should|could you just} {stop|cancel|stop that|cancel it|be quiet|stop talking|quit|shut up|abort|end this|switch off|shut down|turn yourself off}{.|?| now.|, please.}
    {never mind|forget it|forget about it|scratch that|nevermind|stop there|disregard that|ignore that|take that back|leave it|leave it there|leave that alone|I changed my mind|on second thought, don't|call it off|no need|skip it|that will do|that's all for now|we're done|I'm finished|no more}{.|!}
    {be quiet|quiet|silence|shut up|hush|stop talking|go to sleep|power off|shut down|exit|terminate|end|cancel the command|cancel my request|stop what you're doing}{.|!|, please.}
    {don't|do not|please don't|never|no, don't|you must not|you shouldn't|I don't want you to} {touch|move|take|pick up|grab|open|drop|lift} [$thing]{.|!}
    {don't|do not|please do not|never} {put|place|move|give} [$thing] {there|on the $furniture|to her|here}{.|!}
    {don't|don't do that|don't move|don't do it|do not go there|hands off|get away from that|watch out|careful|look out|back off|no, my hand|no, that's dangerous|ouch}{.|!}
    {put|move|take} [$this] there{,|.} {no|no wait|no, stop|actually don't|never mind|wait}{.|!}
    {that's all|that's everything|that will be everything|that'll be it|nothing more|we can stop here|{we'll|I'll} {speak|talk} to you {later|soon|another time}|leave me alone|dismissed|I'm done with you}$addressed
    {no|no no|wait|sorry|actually}, {I changed my mind|I've changed my mind|never mind|I don't want that any more}{.|!}
    stop {picking that up|moving it|doing that|the robot|the arm|reading|driving|everything}{.|!}
    {yes|okay|yeah}{,|...} {no wait|wait|stop|hold on|actually, stop}{.|!}
  repeat: |
    {say that again|repeat that|repeat|say it again|once more|one more time|again|come again|say again|repeat the answer|tell me again|repeat yourself|read that again|play that again}{.|?|, please.}
    {can you|could you|would you|please|will you|could you please|I need you to|I'd like you to} {repeat that|say that again|say it once more|repeat the last sentence|tell me that again|repeat what you said|go over that again|say the last thing again|repeat your answer|replay that}{.|?|, please?}
    {pardon|pardon me|sorry|what|excuse me|I beg your pardon|what did you say|what did you just say|sorry, what was that again|what was your answer|you said what|sorry, what}?
    {I didn't hear you|I didn't catch that|I missed that|I couldn't hear what you said|I want to hear that again|let me hear it once more}{.|, say it again.|, can you repeat it?}
    {let's|can we|please|could you} {hear|try|go over|run through|do} {that|the last bit|your last answer|it} {again|once more|one more time}{.|?}
    {what was|tell me|speak|give me} {that|it|the answer|the last part} {one more time|once again|a second time}{?|, please.}
    {retry|try that again|reset and say it again}{.|, please.}
    {start again|from the beginning|start over|take it from the top|go back and say it again}{.|, please.}
  teach: |
    [{this|that}] is {$a|called $a|called|} «$called»{, remember that|. remember it|, keep that in mind|, please remember|, learn it}.
    [{this|that|this one|this here|this thing}] is {$a|$a|called $a|called|} «$called».
    [{this|that}] is $a «$called».
    [{that's|it's}] {$a|called $a|called} «$called».
    [{this|that}] is $a «$called» {with {a|two|some|} $adjective {$object|$objects}{ and {a|two} $objects|}|{that|which|where} {I|we} {use|keep|bought} {every day|for work|in the $room}|$located}.
    {remember|learn|note|memorise|please remember|keep in mind}{,| that|} [{this|that}] {is|as} $a «$called».
    {no|nope|wrong|actually|no no|not quite}, [{it's|that's|this is|it is}] {a|an|my|called} «$called».
    [{it's|that's|this is}] not a $object, it's {a|an|my} «$called».
    {call|we call|let's call|I call|save|name} [{this|that|it|this one}] {a|the|my|as|} «$called»{ from now on|}.
    {what I'm {looking at|holding} is|I'm looking at|here is|here we have|you are looking at|you are now in} $a «$called».
    [{these|those}] are {my|our|called|the|} «{$maker |}$objects».
  forget: |
    {forget|unlearn|please forget|no, forget|can you forget|delete|erase} {that|that|this|that name|the name|that lesson|the last lesson|what I just taught you|what I told you about it}{.|!|, please.}
    {forget|unlearn|please forget} {the|my} «$called».
    {don't remember that|don't learn that|don't save that|don't call it that|remove that from the catalog|take that off your list}.
  chatter: |
    $clause.
    $hedge $uh $clause.
    $hedge $uh $clause.
    $clause $uh {and|but|because|so|if|when|although|which means} $clause.
    $hedge $clause $uh {and|but|because|so|if} $uh $clause.
    {yeah|right|no|okay|well|yes|oh}{,|} $hedge $clause.
    {yeah|right|no|okay|well|so}{,|} $clause.
    if $clause then $clause.
    {I I|we we|it it|the the|that's that's|so so|and and} $uh $clause.
    {what|all} {I|we|they} {did|wanted to do|meant|were thinking|found} was $uh {$do $topic|that $clause}.
    {that's|this is|which is} {what|why|how|where} $clause.
    {I|we} {don't know|wonder|can't remember|have no idea|asked|am not sure} {if|whether|why|how|when} $clause.
    {let's|we'd better|maybe we should|you could just|you'd have to|I'll|I'm going to|we can} $do {$topic|it|that|this} {$when|}.
    {and|or|but|with|for|in|like|about|from|because of|except for|especially|just|not} $uh {$topic|that|something like that|the rest of it|each of them|two or three|all of those|some other stuff}.
    $topic {$when|and $topic|for $topic|of $topic}.
    {I|we|he|she|they|somebody|you} {put|moved|left|took|dropped|placed|gave|brought|picked up} {that|it|the $object|this} {there|here|on the $furniture|to her|back|away} {$when|}.
    {I|she|he} picked {it|that|the $object} up and put it {there|on the $furniture}.
    {I'll|I'm going to|I can|we could|she wants to|he was about to} {put|move|take|bring|grab|open} {that|it|the $object} {there|later|myself|to the $room}.
    {I|we|my sister|they} {bought|love|used to have|need a new|lost|ordered|sold|never liked} {a|the|that|this} $object {$when|}.
    {the|my|that|this|our} $object {is|was|looks|seems} {$property|$judged|in the $room}.
    {it's a lovely day|it's going to rain|I'm so tired|I'm hungry|the traffic was terrible|we had pasta for dinner|my train was late|I have a dentist appointment|she's on holiday|the game starts at eight|I slept badly|lunch is at noon|he called me back|it was a great film|the kids are at school}{ $when|}.
    {so|um|uh|but|and|well|and uh|so um|I mean|you know|or|because|like|but uh|anyway|and then|the|I|it's|so that's|or something|and so on|whatever|more or less|as well|me too|maybe|I guess|I think so|it depends|could be|I don't know|sort of|sorry}{.||...}
    {one|two|three|four|five|six|seven|eight|nine|zero} {one|two|three|five|nine|oh} {four|six|seven|eight|hundred|percent|point five} {two|three|zero|}.
    {about|around|maybe|only|at least} {ten|twenty|fifty|three|a hundred} {percent|minutes|hours|people|of them|dollars|times}.
    {$praised|hard|odd|funny|weak|similar|half|both|overall|next|third|roughly|exactly the same|less so|more data|damn|oops|whoops|sorry about that|good question|no idea|no problem|not much|not always}{.|!}
    {and then|so you|you just|then we|and you|or you could|just to} $do {$topic|it|that|the thing} {and see what happens|and that's it|for each one|or whatever|$when}.
    {I'm|we're|they're|he's} not {changing|using|doing|saying|sure about} {anything|$topic|that} {yet|there|at all|}.
    {this|that|it} is {just|really|basically|probably|also|still|kind of} {my|the|a|our} {main point|first step|best guess|top concern|old version|usual way|general idea} $uh {for $topic|and $clause|}.
    {he|she|they|my boss|Anna|nobody|I never|we} {said|says|answered|will say|thought it was|told me it's} {yes|okay|sure|fine|right|no|go ahead}.
    {yes|yeah|okay|sure|right}, {I know|me too|we'll see|she did|they are|I was|it's raining|at noon|on Monday|see you there|bye then|in a minute|I'm coming}.
    {$hedge|so|} $uh {this is|that's|it's|here's|there's|this is like} {a|the} $abstract {of $topic|that $clause|for $topic|in $topic|}.
    {I|we|he} {forget|forgot|always forget} {who|why|what it was|which one|the details|$topic}.
    {about|around|maybe|only you|let's meet|I'll email you} $when.
    {Anna|Peter|Maria|John|guys}, {did you have lunch|are you coming tonight|how was your weekend|do you want a coffee|when is the meeting|have you sent the email}?
    {did you|have you|do you want to|should we|can we|are you going to} $do $topic {$when|}?
    {$clause|$hedge $clause}, {right|you know|isn't it|no}?
