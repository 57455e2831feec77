ombre_phase(middle ombre_flatten ombre_opt ombre_autodiff)
ombre_add_folders()
