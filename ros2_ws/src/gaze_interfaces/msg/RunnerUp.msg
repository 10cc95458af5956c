# Another object that a word may have meant.
Region box
float64 confidence
