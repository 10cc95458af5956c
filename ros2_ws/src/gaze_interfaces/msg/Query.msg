# Everything needed to answer one question, with any model and any method.
string id
string headset

# The question that this one follows up, or empty.
string parent_id

Utterance utterance

# In order of time. `primary` indexes the one that shows best what was looked at.
Keyframe[] keyframes
uint32 primary

Fixation[] fixations

# The whole question's gaze on the primary keyframe, and the regions drawn from it.
sensor_msgs/Image heatmap
Region[] regions

string GAZE_OK="ok"
string GAZE_STALE="stale"
string GAZE_MISSING="missing"
string gaze_status

# The streams ("frames", "gaze") that had not reached the question's end when it was closed.
string[] late_streams
