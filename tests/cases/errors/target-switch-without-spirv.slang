void onlyForCuda() { __target_switch { case cuda: __intrinsic_asm "__syncwarp()"; } }  //! error no case for SPIR-V

[shader("compute")] [numthreads(1, 1, 1)]
void computeMain() { onlyForCuda(); }
