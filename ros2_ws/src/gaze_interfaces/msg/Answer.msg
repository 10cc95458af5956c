# A question's final outcome, or its partial answer. The stamp is the question's start.
std_msgs/Header header
string query_id
string question
string text

# A method's reasoning, for debugging. It is not meant for the wearer.
string reasoning

string STATUS_PARTIAL="partial"
string STATUS_ANSWERED="answered"
string STATUS_CANCELLED="cancelled"
string STATUS_FAILED="failed"
string status

# The failure code, or empty. `detail` explains it to a person.
string FAILURE_NO_FRAME="no_frame"
string FAILURE_BAD_QUERY="bad_query"
string FAILURE_BUSY="busy"
string FAILURE_VLM_UNAVAILABLE="vlm_unavailable"
string FAILURE_TIMEOUT="timeout"
string FAILURE_MODEL_ERROR="model_error"
string FAILURE_INTERRUPTED="interrupted"
string failure
string detail

# gaze_status is as in Query. Notices warn of anything wrong with the inputs.
string gaze_status
string[] notices

string method
string model
string model_revision
Region[] regions

# Exactly what the model was given: lossless views, the prompt, and a hash of both.
# A turn that finds a thing or asks back has no prompt, and its one view outlines those objects.
sensor_msgs/CompressedImage[] views
string prompt
string input_sha256

# A count is 0 if the back end could not give it.
uint32 visual_tokens
uint32 total_tokens
uint32 generated_tokens

# docs/reference.md lists the stages. first_word is the wearer's wait from the end of the question.
Timing[] timings

# What the question points at, in the order spoken. A partial answer has none.
PointedObject[] objects

# How the utterance was understood, as in Objects.
string turn

# The stamp of the frame that regions and objects refer to. After a follow-up, that may be the primary
# keyframe of an earlier query.
builtin_interfaces/Time frame_stamp

# The command that the utterance proposed, confirmed or cancelled. Robots read the commands topic.
Command[<=1] command
