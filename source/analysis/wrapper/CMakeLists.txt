ombre_phase(wrapper ombre_driver)
