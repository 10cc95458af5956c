# A standard ROS 2 parameters file, with the default values. Copy it, and change what you need:
#
#   ros2 launch askgaze live.launch.py params_file:=my.yaml
#   ros2 run gaze_vlm vlm --ros-args -r __ns:=/askgaze --params-file my.yaml
#   askgaze live --rig neon --config my.yaml
#
# docs/settings.md lists every setting. Those marked (run time) also take `ros2 param set`.

/**/vlm:
  ros__parameters:
    # What the model sees: foveated, referent, full, roi, two_scale or glarify. (run time)
    method: foveated
    # A preset, a name on huggingface.co, or a folder. none only finds the objects.
    model: auto
    # The wording. Empty keeps the model's own. {question} stands for the wearer's words. (run time)
    system_prompt: ""
    prompt: ""
    # An answer ends at whichever limit comes first. (run time)
    max_sentences: 1
    max_new_tokens: 64
    # When to start encoding the scene: gaze, speech or never.
    encode_ahead: gaze

/**/synchronizer:
  ros__parameters:
    # How many seconds of gaze before a question's first word count. (run time)
    lead_s: 1.0

/**/transcriber:
  ros__parameters:
    whisper: openai/whisper-base
    # Whisper's code for the language spoken, or auto.
    language: en
    # Which speech is a question: open, push_to_talk or wake_phrase.
    listen: open
