<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-fractalview">
    <comment>Fractalview scene</comment>
    <sub-class-of type="text/plain"/>
    <icon name="fractalview"/>
    <glob pattern="*.fractal"/>
  </mime-type>
</mime-info>
