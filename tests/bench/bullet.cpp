// The solver's yardstick: pinned2 as a Bullet soft body, with no collisions.
// Takes a number of steps, and prints the CPU seconds that they took.
#include <BulletSoftBody/btSoftBody.h>
#include <BulletSoftBody/btSoftBodyRigidBodyCollisionConfiguration.h>
#include <BulletSoftBody/btSoftRigidDynamicsWorld.h>
#include <btBulletDynamicsCommon.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

static const int SIDE = 50;
static const btScalar STEP = 1.0F / 2700;

// Colour by colour, so that no link waits for the one before it.
static void add_links(btSoftBody &cloth) {
    const int directions[6][2] = {{-1, 0}, {0, -1}, {-1, -1}, {1, -1}, {-2, 0}, {0, -2}};
    for (const int *to : directions) {
        for (int colour = 0; colour < 2; colour++) {
            for (int point = 0; point < SIDE * SIDE; point++) {
                int i = point % SIDE;
                int j = point / SIDE;
                int own_colour = (to[1] ? j / -to[1] : i / -to[0]) % 2;
                if (own_colour == colour && i + to[0] >= 0 && i + to[0] < SIDE && j + to[1] >= 0)
                    cloth.appendLink(point, point + to[1] * SIDE + to[0]);
            }
        }
    }
}

int main(int argc, char **argv) {
    btSoftBodyRigidBodyCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher(&configuration);
    btDbvtBroadphase broadphase;
    btSequentialImpulseConstraintSolver solver;
    btSoftRigidDynamicsWorld world(&dispatcher, &broadphase, &solver, &configuration);
    world.getWorldInfo().m_gravity = btVector3(0, -9.8F, 0);

    std::vector<btVector3> points;
    for (int j = 0; j < SIDE; j++) {
        for (int i = 0; i < SIDE; i++)
            points.emplace_back(btScalar(i) / (SIDE - 1), 1, btScalar(j) / (SIDE - 1));
    }
    std::vector<btScalar> masses(points.size(), 0.06F);
    masses[0] = masses[SIDE - 1] = 0;
    btSoftBody cloth(&world.getWorldInfo(), SIDE * SIDE, points.data(), masses.data());
    add_links(cloth);
    cloth.m_cfg.piterations = 1;
    cloth.m_cfg.collisions = 0;
    cloth.m_cfg.kDP = 0.002F;
    world.addSoftBody(&cloth);

    clock_t start = clock();
    for (long step = argc > 1 ? strtol(argv[1], nullptr, 10) : 0; step > 0; step--)
        world.stepSimulation(STEP, 0);
    printf("%f\n", double(clock() - start) / CLOCKS_PER_SEC);
    world.removeSoftBody(&cloth);
    return cloth.m_nodes[SIDE * SIDE - 1].m_x.y() < 0.9F ? 0 : 1; // it must have fallen
}
