ombre_phase(probe ombre_driver)
