# GLARIFY as published (its section 4.3 and appendix A), for synthesize, train and answering.
# The paper used 8 GPUs. To do the same: accelerate launch --num_processes 8 -m askgaze train ...
format_version: 1
model: qwen2.5-omni-3b
precision: bfloat16
method: glarify
glarify_views: keyframes
scene_questions: gaze

tuning: full
patch_cells: 0
reasoning: stage2
accumulate: 2
stage1_examples: 0
stage1_epochs: 1
stage1_batch: 2
stage1_rate: 0.0001
stage2_examples: 0
stage2_epochs: 2
stage2_batch: 4
stage2_rate: 0.0001
stage2_projection_rate: 0.0001

# The paper does not specify these, so the values are our own choice.
activations: recompute
save_every: 200
test_examples: 500
max_reasoning_tokens: 512
