<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>spades</groupId>
    <artifactId>spades-parent</artifactId>
    <version>1</version>
    <relativePath>../../sdk/java/parent.xml</relativePath>
  </parent>
  <artifactId>bot</artifactId>

  <properties>
    <spades.sdk>${project.basedir}/../../sdk/java</spades.sdk>
    <bot.mainClass>Starter</bot.mainClass>
  </properties>
</project>
