# SPDX-License-Identifier: GPL-2.0 OR Linux-OpenIB
name: xroce
description: Gives the runner a RoCE v2 device with XRC and path migration, on an interface of its own.
inputs:
  device:
    description: The device's name
    default: xr0
  address:
    description: The IPv4 address of its interface
    default: 198.18.0.1
outputs:
  device:
    description: The device's name, which is also in $XROCE_DEVICE
    value: ${{ steps.set-up.outputs.device }}
  address:
    description: Its address, which is also in $XROCE_ADDRESS
    value: ${{ steps.set-up.outputs.address }}
  gid-index:
    description: The index of that address's GID, which is also in $XROCE_GID_INDEX
    value: ${{ steps.set-up.outputs.gid-index }}
runs:
  using: composite
  steps:
    - id: set-up
      shell: bash
      env:
        DEVICE: ${{ inputs.device }}
        ADDRESS: ${{ inputs.address }}
      run: '"$GITHUB_ACTION_PATH/scripts/set-up-runner" "$DEVICE" "$ADDRESS"'
