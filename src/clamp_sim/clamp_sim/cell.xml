<!-- An xArm7 with a parallel gripper on a table, from simple shapes. Joint offsets and limits are the real arm's. -->
<mujoco model="xarm7 cell">
  <compiler angle="radian" autolimits="true"/>
  <!-- With MuJoCo's default friction cone and integrator, objects creep out of the fingers. -->
  <option timestep="0.002" integrator="implicitfast" cone="elliptic" impratio="10"/>
  <statistic extent="1" center="0.4 0 0.2"/>
  <visual>
    <global offwidth="1280" offheight="720"/>
    <headlight ambient="0.33 0.33 0.33" diffuse="0.32 0.32 0.32" specular="0.15 0.15 0.15"/>
    <quality shadowsize="2048" offsamples="0" numslices="20" numstacks="10"/>
    <map znear="0.1" zfar="10" shadowclip="1.2"/>
  </visual>

  <default>
    <default class="arm">
      <joint axis="0 0 1" range="-6.283 6.283" armature="0.3" damping="2"/>
      <geom type="capsule" rgba="0.92 0.92 0.93 1" contype="2" conaffinity="1" density="900"/>
      <default class="hub">
        <geom type="cylinder" rgba="0.55 0.57 0.6 1"/>
      </default>
      <default class="hand">
        <geom type="box" rgba="0.13 0.13 0.14 1"/>
      </default>
      <default class="finger">
        <joint type="slide" range="0 0.0425" armature="0.3" damping="60"/>
        <geom type="box" size="0.011 0.004 0.04" rgba="0.25 0.25 0.27 1" priority="1" condim="6"
              friction="1.2 0.02 0.01" solref="0.006 1" solimp="0.97 0.99 0.001"/>
      </default>
    </default>
  </default>

  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.85 0.87 0.9" rgb2="0.6 0.62 0.66" width="64" height="64"/>
    <texture name="table" type="2d" file="table.png"/>
    <material name="table" texture="table" specular="0.05"/>
  </asset>

  <worldbody>
    <light pos="0.75 -0.35 1.5" dir="-0.22 0.25 -1" directional="true" diffuse="0.42 0.42 0.42"/>
    <geom name="floor" type="plane" pos="0 0 -0.75" size="4 4 0.1" rgba="0.5 0.52 0.55 1"/>
    <geom name="table" type="box" pos="0.42 0 -0.02" size="0.68 0.7 0.02" material="table"/>
    <!-- The field of view of a RealSense D435's colour stream. -->
    <camera name="rgbd" pos="1.0 0 0.6" xyaxes="0 1 0 -0.755 0 0.656" fovy="42.5"/>
    <camera name="spectator" pos="1.3 0.5 0.8" xyaxes="-0.48 0.877 0 -0.406 -0.222 0.886" fovy="46"/>

    <body name="link_base" childclass="arm">
      <geom class="hub" fromto="0 0 0.001 0 0 0.15" size="0.063"/>
      <body name="link1" pos="0 0 0.267" gravcomp="1">
        <joint name="joint1"/>
        <geom fromto="0 0 -0.1 0 0 0" size="0.056"/>
        <body name="link2" euler="-1.5707963 0 0" gravcomp="1">
          <joint name="joint2" range="-2.059 2.094"/>
          <geom class="hub" size="0.05 0.066"/>
          <geom fromto="0 0 0 0 -0.19 0" size="0.048"/>
          <body name="link3" pos="0 -0.293 0" euler="1.5707963 0 0" gravcomp="1">
            <joint name="joint3"/>
            <geom fromto="0 0 -0.1 0.0525 0 0" size="0.045"/>
            <body name="link4" pos="0.0525 0 0" euler="1.5707963 0 0" gravcomp="1">
              <joint name="joint4" range="-0.192 3.927"/>
              <geom class="hub" size="0.044 0.056"/>
              <geom fromto="0 0 0 0.0775 -0.08 0" size="0.041"/>
              <geom fromto="0.0775 -0.08 0 0.0775 -0.18 0" size="0.041"/>
              <body name="link5" pos="0.0775 -0.3425 0" euler="1.5707963 0 0" gravcomp="1">
                <joint name="joint5"/>
                <geom fromto="0 0 -0.16 0 0 0" size="0.037"/>
                <body name="link6" euler="1.5707963 0 0" gravcomp="1">
                  <joint name="joint6" range="-1.693 3.141"/>
                  <geom class="hub" size="0.038 0.046"/>
                  <geom fromto="0 0 0 0.076 0 0" size="0.035"/>
                  <geom fromto="0.076 0 0 0.076 0.055 0" size="0.038"/>
                  <body name="link7" pos="0.076 0.097 0" euler="-1.5707963 0 0" gravcomp="1">
                    <joint name="joint7"/>
                    <geom class="hub" fromto="0 0 -0.025 0 0 0" size="0.038"/>
                    <geom class="hand" type="cylinder" fromto="0 0 0 0 0 0.065" size="0.034"/>
                    <geom class="hand" pos="0 0 0.0825" size="0.02 0.052 0.0175"/>
                    <site name="tool" pos="0 0 0.172" group="4"/>
                    <body name="left_finger" pos="0 0.004 0.14" gravcomp="1">
                      <joint name="left_finger" class="finger" axis="0 1 0"/>
                      <geom class="finger"/>
                    </body>
                    <body name="right_finger" pos="0 -0.004 0.14" gravcomp="1">
                      <joint name="right_finger" class="finger" axis="0 -1 0"/>
                      <geom class="finger"/>
                    </body>
                  </body>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>

  <equality>
    <joint joint1="left_finger" joint2="right_finger" solref="0.005 1" solimp="0.97 0.99 0.001"/>
  </equality>

  <actuator>
    <position name="joint1" joint="joint1" kp="1500" kv="150" forcerange="-50 50"/>
    <position name="joint2" joint="joint2" kp="1500" kv="150" forcerange="-50 50"/>
    <position name="joint3" joint="joint3" kp="1000" kv="100" forcerange="-30 30"/>
    <position name="joint4" joint="joint4" kp="1000" kv="100" forcerange="-30 30"/>
    <position name="joint5" joint="joint5" kp="1000" kv="100" forcerange="-30 30"/>
    <position name="joint6" joint="joint6" kp="800" kv="80" forcerange="-20 20"/>
    <position name="joint7" joint="joint7" kp="800" kv="80" forcerange="-20 20"/>
    <position name="gripper" joint="left_finger" kp="12000" forcerange="-30 30"/>
  </actuator>
</mujoco>
