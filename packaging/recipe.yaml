# `./dev package` builds with Bazel, and then has rattler-build wrap the result.
package:
  name: myna
  version: ${{ env.get("MYNA_VERSION") }}

build:
  string: ${{ env.get("MYNA_BUILD") }}
  script:
    env:
      CHECKOUT: ${{ env.get("MYNA_CHECKOUT") }}
    content:
      - cp -rL --no-preserve=ownership "$CHECKOUT"/bazel-bin/dist/. "$PREFIX"
      - cp "$CHECKOUT"/LICENSE .
      - chmod -R u+w "$PREFIX"
      - mkdir "$PREFIX"/share/myna/sdk/third_party
      - cp -r "$CHECKOUT"/third_party/offline "$PREFIX"/share/myna/sdk/third_party
      - touch "$PREFIX"/share/myna/sdk/WORKSPACE

requirements:
  # The libraries are those of third_party/environments/build.yml, at its versions.
  run:
    - __glibc >=2.34
    - blosc 1.21.*
    - doctest 2.5.*
    - eigen 5.0.*
    - giflib 6.*
    - hdf5 1.14.6.*
    - libarrow 25.*
    - libboost 1.91.*
    - libboost-headers 1.91.*
    - libegl
    - libhwy 1.4.*
    - libmatio 1.5.*
    - libmujoco 3.12.*
    - libonnx 1.22.*
    - libparquet 25.*
    - libprotobuf 7.35.1.*
    - libstdcxx >=14
    - libzip 1.12.*
    - libzlib 1.3.*
    - mesalib 26.*
    - numpy 2.*
    - python 3.12.*
    - tbb 2023.*
    - tomlplusplus 3.3.*

about:
  license: Apache-2.0
  license_file: LICENSE
  summary: Imitation learning, with evidence of how far the result can be trusted
