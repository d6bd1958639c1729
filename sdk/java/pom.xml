<?xml version="1.0" encoding="UTF-8"?>
<!-- Runs the SDK's own tests. Bots build on parent.xml. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>spades</groupId>
    <artifactId>spades-parent</artifactId>
    <version>1</version>
    <relativePath>parent.xml</relativePath>
  </parent>
  <artifactId>spades-sdk</artifactId>

  <properties>
    <spades.sdk>${project.basedir}</spades.sdk>
  </properties>
</project>
