#pragma once

/* Puts a large heap on huge pages as it grows, where the system has them. The model of many ranks is visited
 * all over, and small pages would cost most visits a walk through the page table. Cheap to call often. */
void heap_follow_growth(void);
