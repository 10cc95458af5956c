# A scene frame that represents one time span of a question.
sensor_msgs/CompressedImage image
sensor_msgs/CameraInfo camera
builtin_interfaces/Time span_start
builtin_interfaces/Time span_end

# The whole question's gaze, in this frame's coordinates.
GazeTrack gaze

# The gaze of this span alone: 32FC1, covering the frame, summing to 1 (all 0 without gaze).
sensor_msgs/Image heatmap
