# Builds on Windows, checks every pass on WARP, and makes a zip that includes DXC.
name: Windows

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  windows:
    runs-on: windows-2022
    timeout-minutes: 240
    defaults:
      run:
        shell: bash
    env:
      VCPKG_BINARY_SOURCES: clear;files,${{ github.workspace }}\vcpkg-cache,readwrite
    steps:
      - uses: actions/checkout@v4

      - uses: actions/cache@v4
        with:
          path: vcpkg-cache
          key: vcpkg-${{ hashFiles('vcpkg.json') }}-${{ github.run_id }}
          restore-keys: vcpkg-${{ hashFiles('vcpkg.json') }}-

      - name: Build
        run: |
          cmake -S . -B build -DLENSREF_TESTS=OFF -DVCPKG_TARGET_TRIPLET=x64-windows \
            -DCMAKE_TOOLCHAIN_FILE="$VCPKG_INSTALLATION_ROOT/scripts/buildsystems/vcpkg.cmake"
          cmake --build build --config Release --parallel

      # Microsoft's own release, since the builds in vcpkg and the Windows SDK make no SPIR-V.
      - name: Fetch DXC
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download v1.8.2505.1 --repo microsoft/DirectXShaderCompiler \
            --pattern 'dxc_*.zip' --output dxc.zip
          7z x -odxc dxc.zip

      - name: Gather the program, its libraries and DXC
        run: |
          mkdir -p dist/lensref/licenses/dxc
          cp build/Release/*.{exe,dll} dxc/bin/x64/{dxc.exe,dxcompiler.dll,dxil.dll} dist/lensref
          cp dxc/LICEN* dist/lensref/licenses/dxc
          cp -r LICENSE README.md docs examples scenes dist/lensref
          for notice in build/vcpkg_installed/x64-windows/share/*/copyright; do
            cp "$notice" "dist/lensref/licenses/$(basename "$(dirname "$notice")").txt"
          done

      - name: Parity on WARP
        working-directory: dist/lensref
        run: |
          ./lensref.exe parity --backend d3d12 --device warp
          ./lensref.exe parity --backend d3d12 --device warp --precision \
            --pipeline examples/game_dof/pipeline.toml

      - name: Zip
        working-directory: dist
        run: cmake -E tar cf lensref-windows-x64.zip --format=zip lensref

      - uses: actions/upload-artifact@v4
        with:
          name: lensref-windows-x64
          path: dist/lensref-windows-x64.zip
          if-no-files-found: error
