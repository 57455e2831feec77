import there;
