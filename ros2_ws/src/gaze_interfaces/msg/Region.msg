# A box in frame pixels. x1 and y1 are exclusive.
uint32 x0
uint32 y0
uint32 x1
uint32 y1
