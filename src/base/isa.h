// Instruction sets. Each *.simd.c file is compiled for each, and one is picked at run time.
#pragma once

#include "base/report.h"

typedef enum { ISA_SCALAR, ISA_SSE2, ISA_AVX2, ISA_AVX512, ISA_NEON, ISA_COUNT } Isa;

// Indexed by Isa, and ended by NULL.
extern const char *const ISA_NAMES[ISA_COUNT + 1];

// The number of floats in the widest vector. Arrays padded to a multiple of this need no tail
// loops.
enum { MAX_LANES = 16 };

const char *isa_name(Isa isa);
bool isa_supported(Isa isa);
Isa isa_best(void);

// Fails on an unknown name, and on a set that this CPU lacks.
bool isa_find(const char *name, Isa *isa, Report *report);

// ISA_DECLARE declares every build of a function, given its type. ISA_PICK is one of them.
#if defined(__x86_64__)
#define ISA_DECLARE(Type, name) Type name##_scalar, name##_sse2, name##_avx2, name##_avx512
#define ISA_PICK(name, isa)                                                                        \
    ((isa) == ISA_AVX512 ? name##_avx512                                                           \
     : (isa) == ISA_AVX2 ? name##_avx2                                                             \
     : (isa) == ISA_SSE2 ? name##_sse2                                                             \
                         : name##_scalar)
#elif defined(__aarch64__)
#define ISA_DECLARE(Type, name) Type name##_scalar, name##_neon
#define ISA_PICK(name, isa) ((isa) == ISA_NEON ? name##_neon : name##_scalar)
#else
#error "clothsim-batch runs on x86-64 and AArch64"
#endif
