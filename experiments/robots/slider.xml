<!-- A cart on a rail, with a pole that must be kept up. -->
<mujoco>
  <option timestep="0.01"/>
  <worldbody>
    <light pos="0 -2 3"/>
    <camera pos="0 -2.5 0.3" xyaxes="1 0 0 0 0 1"/>
    <geom type="capsule" fromto="-1 0 0 1 0 0" size="0.01" contype="0" conaffinity="0"/>
    <body name="cart">
      <joint name="rail" type="slide" axis="1 0 0" damping="0.1"/>
      <geom type="box" size="0.12 0.06 0.05" mass="1" rgba="0.2 0.4 0.7 1"/>
      <body name="pole">
        <joint name="hinge" axis="0 1 0"/>
        <geom type="capsule" fromto="0 0 0 0 0 0.6" size="0.02" mass="0.2" rgba="0.85 0.5 0.2 1"/>
        <site name="tip" pos="0 0 0.6"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor joint="rail" gear="15" ctrlrange="-1 1"/>
  </actuator>
  <sensor>
    <framepos name="tip" objtype="site" objname="tip"/>
  </sensor>
</mujoco>
