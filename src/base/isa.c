#include "base/isa.h"

#include "base/short_string.h"

#include <strings.h>

const char *const ISA_NAMES[ISA_COUNT + 1] = {"scalar", "sse2", "avx2", "avx512", "neon"};

const char *isa_name(Isa isa) { return ISA_NAMES[isa]; }

bool isa_supported(Isa isa) {
    switch (isa) {
#if defined(__x86_64__)
    case ISA_AVX512:
        return __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
    case ISA_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    case ISA_SSE2:
#else
    case ISA_NEON:
#endif
    case ISA_SCALAR:
        return true;
    default:
        return false;
    }
}

Isa isa_best(void) {
    Isa best = ISA_COUNT - 1;
    while (!isa_supported(best))
        best--;
    return best;
}

bool isa_find(const char *name, Isa *isa, Report *report) {
    for (Isa candidate = 0; candidate < ISA_COUNT; candidate++) {
        if (strcasecmp(name, isa_name(candidate)) != 0)
            continue;
        if (!isa_supported(candidate))
            return report_error(report, STATUS_BAD_INPUT, "this CPU has no %s; its best is %s",
                                isa_name(candidate), isa_name(isa_best()));
        *isa = candidate;
        return true;
    }
    return report_error(report, STATUS_BAD_INPUT, "unknown instruction set \"%s\"; expected %s",
                        name, list_choices(ISA_NAMES).text);
}
