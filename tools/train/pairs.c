#include "tools/train/pairs.h"
bool pairs_align(pair_set *set, const print_set *prints, size_t per_print, uint64_t seed, int threads)
{ (void)set;(void)prints;(void)per_print;(void)seed;(void)threads; return false; }
void pairs_free(pair_set *set) { (void)set; }
ridgez_status pairs_pick_reference(const pair_set *set, size_t print, rdz_random *random, rdz_reference *reference)
{ (void)set;(void)print;(void)random;(void)reference; return RIDGEZ_ERROR_ARGUMENT; }
