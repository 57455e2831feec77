ombre_add_folders()
