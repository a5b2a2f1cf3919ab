// A lattice of equilateral triangles fills most of the outline. Circumcentres are added where that
// leaves a large or thin triangle (Chew 1989), and the inner points are then smoothed.
#include "pattern/outline_mesh.h"

#include "pattern/delaunay.h"

enum { ROUNDS = 6, SMOOTHING_PASSES = 3 };

static const double SIN_60 = 0.8660254037844386;

// In edge lengths: the room around a point of the lattice, and the largest circumradius.
static const double LATTICE_ROOM = 0.75;
static const double MAX_RADIUS = 0.8;

static const double MAX_RADIUS_RATIO = 1.05; // to the shortest edge; the least angle is then 28°

// A new point may not see a side of the outline under an angle with a lower cosine than this.
static const double FLATTEST_COSINE = -0.45;

typedef struct {
    Delaunay mesh;
    int first_inner; // point
    double edge;     // in grid units
} Filler;

static Vec3 vec3_at(GridPoint point) { return (Vec3){point.x, point.y, 0}; }
static GridPoint rounded(Vec3 a) { return (GridPoint){(int32_t)round(a.x), (int32_t)round(a.y)}; }
static Vec3 start_of(const Delaunay *mesh, int edge) { return vec3_at(delaunay_start(mesh, edge)); }

static bool leaves_room(const Delaunay *mesh, int edge, Vec3 point, double room) {
    bool leaves = true;
    for (int k = 0; k < 3; k++, edge = next_edge(edge)) {
        Vec3 a = vec3_sub(start_of(mesh, edge), point);
        Vec3 b = vec3_sub(start_of(mesh, next_edge(edge)), point);
        leaves &= vec3_length(a) >= room &&
                  (mesh->edges.items[edge].segment < 0 ||
                   vec3_dot(a, b) > FLATTEST_COSINE * vec3_length(a) * vec3_length(b));
    }
    return leaves;
}

// Adds a point if it is inside, and has room.
static void try_point(Delaunay *mesh, Vec3 point, double room) {
    if (!(fmin(point.x, point.y) > 0 && fmax(point.x, point.y) < GRID_SIZE) ||
        delaunay_lacks_memory(mesh))
        return;
    GridPoint place = rounded(point);
    int first = delaunay_locate(mesh, place);
    const HalfEdge *sides = mesh->edges.items + first;
    bool fits = sides->is_inside && leaves_room(mesh, first, vec3_at(place), room);
    for (int k = 0; k < 3 && fits; k++)
        fits = sides[k].segment >= 0 || leaves_room(mesh, sides[k].twin, vec3_at(place), room);
    if (fits)
        delaunay_insert(mesh, place);
}

// Its edges run along y, as the folds of hanging cloth do.
static void add_lattice(Filler *filler, Vec3 size) {
    int columns = (int)(size.x / 2 / (SIN_60 * filler->edge));
    int rows = (int)(size.y / 2 / filler->edge) + 1;
    for (int column = -columns; column <= columns; column++) {
        for (int row = -rows; row <= rows; row++) {
            Vec3 place = {SIN_60 * column, column % 2 ? 0.5 - row : row, 0};
            try_point(&filler->mesh, vec3_mul_add(vec3_scale(size, 0.5), place, filler->edge),
                      LATTICE_ROOM * filler->edge);
        }
    }
}

static void add_circumcentres(Filler *filler) {
    Delaunay *mesh = &filler->mesh;
    for (int first = 0, end = mesh->edges.count; first < end; first += 3) {
        if (!mesh->edges.items[first].is_inside)
            continue;
        Vec3 a = vec3_sub(start_of(mesh, first + 1), start_of(mesh, first));
        Vec3 b = vec3_sub(start_of(mesh, first + 2), start_of(mesh, first));
        Vec3 sum = vec3_sub(vec3_scale(b, vec3_dot(a, a)), vec3_scale(a, vec3_dot(b, b)));
        Vec3 to_centre = vec3_scale((Vec3){sum.y, -sum.x, 0}, 0.5 / vec3_cross(a, b).z);
        double shortest = fmin(vec3_distance(a, b), fmin(vec3_length(a), vec3_length(b)));
        double limit = fmin(MAX_RADIUS * filler->edge, MAX_RADIUS_RATIO * shortest);
        mesh->near = first;
        if (vec3_length(to_centre) > limit)
            try_point(mesh, vec3_add(start_of(mesh, first), to_centre), fmax(0.99 * limit, 2));
    }
}

// Once the outline is sewn, such an edge could fall on one of another panel.
static void split_chords(Filler *filler) {
    Delaunay *mesh = &filler->mesh;
    for (int edge = 0; edge < mesh->edges.count && !delaunay_lacks_memory(mesh); edge++) {
        const HalfEdge *edges = mesh->edges.items;
        if (!edges[edge].is_inside || edges[edge].segment >= 0 ||
            max_int(edges[edge].start, edges[next_edge(edge)].start) >= filler->first_inner)
            continue;
        GridPoint middle =
            rounded(vec3_mix(start_of(mesh, edge), start_of(mesh, next_edge(edge)), 0.5));
        mesh->near = edge;
        int first = delaunay_locate(mesh, middle);
        bool fits = edges[first].is_inside;
        for (int side = first; side < first + 3; side++)
            fits &= edges[side].segment < 0 ||
                    orientation(delaunay_start(mesh, side), delaunay_start(mesh, next_edge(side)),
                                middle) > 0;
        if (fits)
            delaunay_insert(mesh, middle);
    }
}

// The worst shape of the triangles around a point, if it were at this place. It is positive unless
// one would turn over.
static double worst_shape(const Delaunay *mesh, int point, GridPoint place) {
    double worst = INFINITY;
    int edge = mesh->leaving.items[point];
    do {
        GridPoint b = delaunay_start(mesh, next_edge(edge));
        GridPoint c = delaunay_start(mesh, previous_edge(edge));
        Vec3 to_b = vec3_sub(vec3_at(b), vec3_at(place));
        Vec3 to_c = vec3_sub(vec3_at(c), vec3_at(place));
        double shape = (double)orientation(place, b, c) /
                       (vec3_dot(to_b, to_b) + vec3_dot(to_c, to_c) - vec3_dot(to_b, to_c));
        worst = shape < worst ? shape : worst;
    } while ((edge = delaunay_turn(mesh, edge)) != mesh->leaving.items[point]);
    return worst;
}

// Moves each inner point towards the mean of its neighbours, as far as improves its worst triangle.
static void smooth(Filler *filler) {
    Delaunay *mesh = &filler->mesh;
    for (int point = filler->first_inner; point < mesh->points.count; point++) {
        Vec3 sum = {0};
        int count = 0;
        for (int edge = mesh->leaving.items[point]; !count || edge != mesh->leaving.items[point];
             edge = delaunay_turn(mesh, edge), count++)
            sum = vec3_add(sum, start_of(mesh, next_edge(edge)));
        GridPoint *own = &mesh->points.items[point];
        for (int parts = 1; parts <= 4; parts *= 2) {
            GridPoint place =
                rounded(vec3_mix(vec3_at(*own), vec3_scale(sum, 1.0 / count), 1.0 / parts));
            if (worst_shape(mesh, point, place) > worst_shape(mesh, point, *own))
                *own = place;
        }
    }
    delaunay_restore(mesh);
}

static void fill(Filler *filler, Vec3 size) {
    delaunay_mark_inside(&filler->mesh);
    delaunay_restore(&filler->mesh);
    add_lattice(filler, size);
    for (int round = 0; round < ROUNDS; round++) {
        add_circumcentres(filler);
        split_chords(filler);
        for (int i = 0; i < SMOOTHING_PASSES && !delaunay_lacks_memory(&filler->mesh); i++)
            smooth(filler);
    }
    split_chords(filler);
}

// `numbers` gets each point's number in the mesh, and `sources` the reverse. Returns false if the
// outline touches itself. Points go in from coarse to fine, which keeps the flips few.
static bool add_outline(Delaunay *mesh, const GridPoint *outline, int count, int32_t *numbers,
                        int32_t *sources, int crossing[2]) {
    int stride = 1;
    while (stride < count)
        stride *= 2;
    for (; stride > 0; stride /= 2) {
        for (int i = 0; i < count && !delaunay_lacks_memory(mesh); i += stride) {
            if (numbers[i] > 0)
                continue;
            int known = mesh->points.count;
            if ((numbers[i] = delaunay_insert(mesh, outline[i])) < known) {
                crossing[0] = sources[numbers[i]];
                crossing[1] = i;
                return false;
            }
            sources[numbers[i]] = i;
        }
    }
    for (int i = 0; i < count && !delaunay_lacks_memory(mesh); i++) {
        Obstacle obstacle = delaunay_constrain(mesh, numbers[i], numbers[(i + 1) % count], i);
        if (obstacle.point >= 0 || obstacle.segment >= 0) {
            crossing[0] = obstacle.point >= 0 ? sources[obstacle.point] : obstacle.segment;
            crossing[1] = i;
            return false;
        }
    }
    return !delaunay_lacks_memory(mesh);
}

static void take_triangles(OutlineMesh *result, const Filler *filler, const int32_t *sources) {
    const Delaunay *mesh = &filler->mesh;
    for (int first = 0; first < mesh->edges.count; first += 3) {
        if (!mesh->edges.items[first].is_inside)
            continue;
        Triangle *triangle = &result->triangles[result->triangle_count++];
        for (int k = 0; k < 3; k++) {
            int point = mesh->edges.items[first + k].start;
            triangle->corner[k] =
                point < filler->first_inner ? sources[point] : point - FRAME_POINTS;
        }
    }
}

OutlineMesh outline_mesh_make(const Vec3 *outline, int count, double edge_length, Arena *arena) {
    Bounds bounds = BOUNDS_EMPTY;
    for (int i = 0; i < count; i++)
        bounds = bounds_with(bounds, outline[i]);
    Vec3 size = bounds_size(bounds);
    double unit = fmax(fmax(size.x, size.y), 1e-30) / GRID_SIZE;
    GridPoint *places = ARENA_NEW(arena, GridPoint, count);
    int32_t *numbers = ARENA_NEW(arena, int32_t, count);
    int32_t *sources = ARENA_NEW(arena, int32_t, FRAME_POINTS + count);
    for (int i = 0; places && i < count; i++)
        places[i] = rounded(vec3_scale(vec3_sub(outline[i], bounds.low), 1 / unit));
    OutlineMesh result = {.crossing = {-1, -1}};
    Filler filler = {.first_inner = FRAME_POINTS + count, .edge = edge_length / unit};
    Delaunay *mesh = &filler.mesh;
    delaunay_init(mesh);
    if (!arena->failed && add_outline(mesh, places, count, numbers, sources, result.crossing)) {
        fill(&filler, vec3_scale(size, 1 / unit));
        result.point_count = mesh->points.count - FRAME_POINTS;
        result.points = ARENA_NEW(arena, Vec3, result.point_count);
        result.triangles = ARENA_NEW(arena, Triangle, mesh->edges.count / 3);
    }
    arena->failed |= delaunay_lacks_memory(mesh);
    for (int i = 0; !arena->failed && i < result.point_count; i++)
        result.points[i] =
            i < count
                ? outline[i]
                : vec3_mul_add(bounds.low, vec3_at(mesh->points.items[FRAME_POINTS + i]), unit);
    if (!arena->failed && result.triangles)
        take_triangles(&result, &filler, sources);
    delaunay_free(mesh);
    return result;
}
