string stage
float64 duration_ms
