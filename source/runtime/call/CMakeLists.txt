ombre_phase(call ombre_wrapper ombre_cuda)
