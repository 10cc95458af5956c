# The looks at the thing that one word meant. The word is empty if the question had none.
string word

# Fractions of the primary keyframe, the weightiest look first.
float64[] x
float64[] y

# Their part of all the gaze around that word, from 0 to 1.
float64 share
