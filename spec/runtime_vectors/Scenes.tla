-------------------------------- MODULE Scenes --------------------------------
(* The states from which the runtime's cases start. *)
EXTENDS Forgeries

Begin   == Scene("open", Nowhere, <<AppOpen>>)
Short   == Scene("short", Begin,
                 <<AppMalloc(Waited, "c"), AppMalloc(Waited, "d"), AppWrite(Waited, "c", 11)>>)
Long    == Scene("long", Begin, <<AppMalloc(Waited, "a"), AppWrite(Waited, "a", 11)>>)
Loaded  == Scene("loaded", Short, <<AppLoad("short")>>)
Warm    == Scene("warm", Loaded, <<FirstLaunch("d", "c")>>)
(* The stream's channel has had an earlier life. *)
Again   == Scene("stream", Short, <<AppStream(2), AppDestroy(2), AppStream(2)>>)
Beside  == Scene("long-stream", Long, <<AppStream(2)>>)

Busy(driver, name) ==
    Scene(driver \o "-" \o Length(name), Nowhere,
          <<With(AppOpen, "driver=" \o driver), AppStream(2), AppStream(3), AppMalloc(Waited, name),
            AppMalloc(Waited, Twin(name)), AppWrite(Waited, name, 11),
            AppFill(Waited, Twin(name), 7), AppLoad("short")>>)
=============================================================================
