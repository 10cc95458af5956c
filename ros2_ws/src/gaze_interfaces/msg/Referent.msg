# The fixations on the object that one pointing word refers to. The word is empty if the question had none.
string word

# Fractions of the primary keyframe, the most central fixation first.
float64[] x
float64[] y

# Each fixation's duration, weighted by how close in time it is to the word.
float64[] weights

# The share of the word's total weight that lies near the first fixation, from 0 to 1.
float64 share
