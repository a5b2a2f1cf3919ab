// The membrane: a constant-strain triangle with a woven material, after Baraff and Witkin (1998).
// The weft and the warp each resist a change of length, and together a change of their angle.
#include "base/lanes_float4.h"
#include "cloth/cloth_lanes.h"
#include "shell/shell.h"

// Real cloth gives way to compression in wrinkles finer than a triangle. Without that, a mesh could
// fold only along straight runs of edges. This strain is taken at no more than the buckling load.
static const float SLACK = 0.03F;

// Past this strain a yarn is half as stiff, which keeps any stretch within the substep's bound.
static const float YIELD = 0.2F;

static const float SHORTEST = 0.5F; // a yarn's length is divided by, so it counts as no less

typedef struct {
    Floats3 weft, warp;
} Yarns;

LANES_INLINE Yarns yarns_of(const MembraneBlock *block, int column, const Float4 *points) {
    Floats3 first = gather_float4s(points, block->slots[0] + column);
    Floats3 a = sub3(gather_float4s(points, block->slots[1] + column), first);
    Floats3 b = sub3(gather_float4s(points, block->slots[2] + column), first);
    return (Yarns){
        mul_add3(scale3(a, load(block->weft[0] + column)), b, load(block->weft[1] + column)),
        mul_add3(scale3(a, load(block->warp[0] + column)), b, load(block->warp[1] + column))};
}

LANES_INLINE Vec3Array yarn_array(MembraneBlock *block, int which) {
    return (Vec3Array){block->yarns[which][0], block->yarns[which][1], block->yarns[which][2]};
}

void KERNEL(membrane_store_yarns)(Cloth *cloth, int band) {
    const Shell *shell = shell_of(cloth);
    for (int i = shell->bands[band].block; i < shell->bands[band + 1].block; i++) {
        MembraneBlock *block = &shell->membrane[i];
        for (int column = 0; column < MAX_LANES; column += LANES) {
            Yarns yarns = yarns_of(block, column, shell->starts);
            store3(yarn_array(block, 0), column, yarns.weft);
            store3(yarn_array(block, 1), column, yarns.warp);
        }
    }
}

// A yarn's tension, in N/m.
LANES_INLINE Floats tension(Floats strain, float stiffness, Floats buckling) {
    Floats taut = stiffness * minimum(strain, 0.5F * (strain + YIELD));
    return maximum(taut, stiffness * minimum(strain + SLACK, splat(0)) - buckling);
}

// The gradient of a triangle's energy by each yarn, negated.
LANES_INLINE Yarns yarn_forces(Yarns yarns, const Shell *shell, Floats area, Floats buckling) {
    Floats weft_length = square_root(dot3(yarns.weft, yarns.weft));
    Floats warp_length = square_root(dot3(yarns.warp, yarns.warp));
    Floats weft_divisor = maximum(weft_length, splat(SHORTEST));
    Floats warp_divisor = maximum(warp_length, splat(SHORTEST));
    Floats per_both = 1.0F / (weft_divisor * warp_divisor);
    Floats per_weft = per_both * warp_divisor;
    Floats per_warp = per_both * weft_divisor;
    Floats cosine = dot3(yarns.weft, yarns.warp) * per_both;
    Floats shear = shell->shear * cosine;
    Floats across = -area * shear * per_both;
    Floats weft =
        area * per_weft *
        (shear * cosine * per_weft - tension(weft_length - 1.0F, shell->stretch[0], buckling));
    Floats warp =
        area * per_warp *
        (shear * cosine * per_warp - tension(warp_length - 1.0F, shell->stretch[1], buckling));
    return (Yarns){mul_add3(scale3(yarns.weft, weft), yarns.warp, across),
                   mul_add3(scale3(yarns.warp, warp), yarns.weft, across)};
}

void KERNEL(membrane_add_forces)(Cloth *cloth, int band) {
    const Shell *shell = shell_of(cloth);
    for (int i = shell->bands[band].block; i < shell->bands[band + 1].block; i++) {
        MembraneBlock *block = &shell->membrane[i];
        for (int column = 0; column < MAX_LANES; column += LANES) {
            Yarns change = yarns_of(block, column, shell->damped_displacements);
            Yarns yarns = {add3(load3(yarn_array(block, 0), column), change.weft),
                           add3(load3(yarn_array(block, 1), column), change.warp)};
            Yarns pull = yarn_forces(yarns, shell, load(block->area + column),
                                     load(block->buckling + column));
            Float4Lanes forces[3];
            for (int k = 0; k < 2; k++)
                forces[k + 1] =
                    to_float4s(mul_add3(scale3(pull.weft, load(block->weft[k] + column)), pull.warp,
                                        load(block->warp[k] + column)));
            for (int row = 0; row < 4; row++)
                forces[0].rows[row] = -(forces[1].rows[row] + forces[2].rows[row]);
            add_to_float4s(shell->forces, block->slots[0] + column, forces, 3);
        }
    }
}
