format_version: 1
model: preset.yaml
method: roi
rho: 0.5
max_new_tokens: 4
work_ahead: off
speak: off
language: no
leave_out: clock, vase
