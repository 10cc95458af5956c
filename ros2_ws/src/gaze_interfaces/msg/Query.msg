# Everything needed to answer one question, with any model and any method.
string id
string headset

# The question that this one follows up, or empty. A follow-up carries its parent's frames and gaze.
# The answer is filled in the Ask goal; on the queries topic it is not known yet.
string parent_id
string parent_question
string parent_answer

Utterance utterance

# In order of time. `primary` indexes the one that shows best what was looked at.
Keyframe[] keyframes
uint32 primary

Fixation[] fixations

# The whole question's gaze on the primary keyframe, and the regions drawn from it.
sensor_msgs/Image heatmap
Region[] regions

# One for each thing that the question points at.
Referent[] referents

# If gaze had settled on the thing meant before the question ended: the looks at it until then.
Referent[<=1] focus

string GAZE_OK="ok"
string GAZE_STALE="stale"
string GAZE_SCATTERED="scattered"
string GAZE_MISSING="missing"
string gaze_status

# The streams ("frames", "gaze") that had not reached the question's end when it was closed.
string[] late_streams

# Stamps stepped back so near the question that its frames and gaze may be of another moment.
bool clock_stepped
