"""Someone who meddles with the simulated table."""


def shift(world, name, x, y, z=0.002):
    world.data.joint(name).qpos[:] = [x, y, z, 1, 0, 0, 0]
    world.data.joint(name).qvel[:] = 0
    world.wait(0.4)


def remove(world, name):
    shift(world, name, 2.0, 2.0, -0.74)
