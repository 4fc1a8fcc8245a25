module app {
  requires dev.penstock.driver;

  opens app to dev.penstock.driver;
}
