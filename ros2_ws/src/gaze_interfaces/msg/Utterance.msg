# A question, spoken or typed. The stamp is its start, on the clock of the audio and the gaze.
std_msgs/Header header
builtin_interfaces/Time end
string text

# Empty when the question was typed.
Word[] words

# The question's audio, for a model that takes audio input. It has no samples if typed.
AudioChunk sound

# The question was written beforehand, as in a questions file, so nobody can reply to a question back.
bool scripted

# It came after the wake phrase or the button, so it is never ignored. Nor is one without words.
bool addressed
