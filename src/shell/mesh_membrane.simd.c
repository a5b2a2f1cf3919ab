// The membrane: a constant-strain triangle with a woven material, after Baraff and Witkin (1998).
// The weft and the warp each resist a change of length, and together a change of their angle.
#include "base/lanes_float4.h"
#include "shell/mesh_shell.h"
#include "shell/shell_lanes.h"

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

// Lays the state out for the triangles to read.
void KERNEL(mesh_pack_positions)(Cloth *cloth, int band) {
    const MeshShell *mesh = mesh_shell_of(cloth);
    Range run = shell_band(&mesh->shell, band);
    for (int slot = run.begin; slot < run.end; slot += LANES) {
        store_float4s(mesh->pose + slot, load3(cloth->particles.position, slot));
        store_float4s(mesh->damped_displacements + slot,
                      damped_displacement(load3(mesh->shell.displacement, slot),
                                          load3(cloth->particles.velocity, slot)));
    }
}

void KERNEL(mesh_store_yarns)(Cloth *cloth, int band) {
    const MeshShell *mesh = mesh_shell_of(cloth);
    for (int i = mesh->band_blocks[band]; i < mesh->band_blocks[band + 1]; i++) {
        MembraneBlock *block = &mesh->membrane[i];
        for (int column = 0; column < MAX_LANES; column += LANES) {
            Yarns yarns = yarns_of(block, column, mesh->pose);
            store3(vec3_rows(block->yarns[0]), column, yarns.weft);
            store3(vec3_rows(block->yarns[1]), column, yarns.warp);
        }
    }
}

// A yarn's tension, in N/m.
LANES_INLINE Floats tension(Floats strain, float stiffness, Floats buckling) {
    Floats taut = stiffness * minimum(strain, 0.5F * (strain + YIELD));
    return maximum(taut, stiffness * minimum(strain + SLACK, splat(0)) - buckling);
}

// The gradient of a triangle's energy by each yarn, negated.
LANES_INLINE Yarns yarn_forces(Yarns yarns, const MeshShell *mesh, Floats area, Floats buckling) {
    Floats weft_length = square_root(dot3(yarns.weft, yarns.weft));
    Floats warp_length = square_root(dot3(yarns.warp, yarns.warp));
    Floats weft_divisor = maximum(weft_length, splat(SHORTEST_YARN));
    Floats warp_divisor = maximum(warp_length, splat(SHORTEST_YARN));
    Floats per_both = 1.0F / (weft_divisor * warp_divisor);
    Floats per_weft = per_both * warp_divisor;
    Floats per_warp = per_both * weft_divisor;
    Floats cosine = dot3(yarns.weft, yarns.warp) * per_both;
    Floats shear = mesh->shear * cosine;
    Floats across = -area * shear * per_both;
    Floats weft =
        area * per_weft *
        (shear * cosine * per_weft - tension(weft_length - 1.0F, mesh->stretch[0], buckling));
    Floats warp =
        area * per_warp *
        (shear * cosine * per_warp - tension(warp_length - 1.0F, mesh->stretch[1], buckling));
    return (Yarns){mul_add3(scale3(yarns.weft, weft), yarns.warp, across),
                   mul_add3(scale3(yarns.warp, warp), yarns.weft, across)};
}

void KERNEL(mesh_add_membrane_forces)(Cloth *cloth, int band) {
    const MeshShell *mesh = mesh_shell_of(cloth);
    for (int i = mesh->band_blocks[band]; i < mesh->band_blocks[band + 1]; i++) {
        MembraneBlock *block = &mesh->membrane[i];
        for (int column = 0; column < MAX_LANES; column += LANES) {
            Yarns change = yarns_of(block, column, mesh->damped_displacements);
            Yarns yarns = {add3(load3(vec3_rows(block->yarns[0]), column), change.weft),
                           add3(load3(vec3_rows(block->yarns[1]), column), change.warp)};
            Yarns pull = yarn_forces(yarns, mesh, load(block->area + column),
                                     load(block->buckling + column));
            Float4Lanes forces[3];
            for (int k = 0; k < 2; k++)
                forces[k + 1] =
                    to_float4s(mul_add3(scale3(pull.weft, load(block->weft[k] + column)), pull.warp,
                                        load(block->warp[k] + column)));
            for (int row = 0; row < 4; row++)
                forces[0].rows[row] = -(forces[1].rows[row] + forces[2].rows[row]);
            add_to_float4s(mesh->forces, block->slots[0] + column, forces, 3);
        }
    }
}

void KERNEL(mesh_integrate)(Cloth *cloth, int band) {
    const MeshShell *mesh = mesh_shell_of(cloth);
    Range run = shell_band(&mesh->shell, band);
    for (int slot = run.begin; slot < run.end; slot += LANES)
        store_float4s(mesh->damped_displacements + slot,
                      integrate(&mesh->shell, slot, take_float4s(mesh->forces + slot)));
}
