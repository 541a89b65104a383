// A mistake on purpose: there is no parameter for `mask`, so `y` gets the mask's address.
__global__ __aicore__ void masked(GM_ADDR x, GM_ADDR y, GM_ADDR workspace, GM_ADDR tiling) {}
