ombre_phase(base fmt::fmt-header-only)
