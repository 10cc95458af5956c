# What the console has set for the whole graph. Each message replaces the last.

# The sources publish no frames, gaze or sound.
bool paused

# No speech is a question.
bool deaf

# What the sources add to each gaze sample, in fractions of the image.
float64 gaze_shift_x
float64 gaze_shift_y

# In a study: the trial, whose questions never follow up an earlier one's; and a JSON object of its
# condition's settings. Only a study's graph heeds them.
string trial
string settings
