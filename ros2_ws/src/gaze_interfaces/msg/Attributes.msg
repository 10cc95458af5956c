# The phrase and its caption are in the wearer's language. The others are in English.
string phrase
string caption
string colour
string side
string size
string extent
