ombre_phase(debug ombre_flatten ombre_simplify)
