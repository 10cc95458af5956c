# A question, spoken or typed. The stamp is its start, on the clock of the audio and the gaze.
std_msgs/Header header
builtin_interfaces/Time end
string text

# Empty when the question was typed.
Word[] words

# The question as it was spoken, for a model that listens. It has no samples when it was typed.
AudioChunk sound
