# The rig `bag`: an askgaze bag that `ros2 bag play --clock` is playing. docs/ros.md has the command.
format_version: 1
image_topic: /askgaze/scene/image/compressed
camera_info_topic: /askgaze/scene/camera_info
gaze_topic: /askgaze/gaze
audio_topic: /askgaze/audio
use_sim_time: true
