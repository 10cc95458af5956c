"""Turn taking: when a question starts and ends, and whether it was meant for askgaze."""
