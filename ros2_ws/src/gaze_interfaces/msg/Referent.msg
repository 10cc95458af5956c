# The looks at the thing that one word meant. The word is empty if the question had none.
string word

# Fractions of the primary keyframe, the most central look first.
float64[] x
float64[] y

# Each look's duration, stressed by its nearness in time to the word.
float64[] weights

# How much of all the word's weight lies close to the first look, from 0 to 1.
float64 share
