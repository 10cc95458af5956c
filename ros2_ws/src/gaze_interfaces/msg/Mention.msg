# The words for one object or place.
string text
string word
uint32 position
string use
Attributes description
