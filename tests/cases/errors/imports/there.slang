import back;
