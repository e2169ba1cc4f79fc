#pragma once

/* Waits until one of a vector of descriptors is readable, a signal comes or the time is up. */
void await_descriptors(const int *descriptors, int milliseconds);
