categories: cup,book
count: 1
noise: 0.5
